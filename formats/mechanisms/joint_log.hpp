#pragma once

// Matches the columns of a table to the joints of a mechanism, and interpolates the joints' values in time.

#include "formats/mechanisms/mechanism.hpp"
#include "formats/tables/timed_table.hpp"
#include "stage/step_times.hpp"

namespace oscar::formats {

class JointLog {
public:
    /// `columns` names a column for each driven joint, for tables whose names are not the joints'. An
    /// unmatched column is a warning; it is an error if no column matches. `path` is for messages.
    JointLog(const Mechanism& mechanism, std::shared_ptr<TimedTable> table,
             const std::vector<std::string>& columns, std::string path, Notices& notices);

    TimedTable& table() const { return *table_; }
    /// Sets the joints that the log has columns for, and returns the indices of their links.
    std::vector<int> apply(const Moment& moment, Mechanism::State& state) const;

private:
    struct Source {
        int column = -1;
        double factor = 1;
        std::string joint_name;  ///< In tables whose rows name their joints: the name to look for.
    };
    struct Track {
        int link = 0;
        Mechanism::JointType joint_type = Mechanism::JointType::fixed;
        /// One value; or x, y, z, then w, x, y, z of a quaternion, then roll, pitch and yaw.
        std::vector<Source> sources;
        /// The steps at which the track has all its values, among the first `steps_scanned`.
        mutable std::vector<std::size_t> complete_steps;
        mutable std::size_t steps_scanned = 0;
        mutable std::size_t last_row_scanned = 0;  ///< Detects that the table's rows have been reordered.
    };

    Source claim_column(std::size_t column, const std::string& joint);
    void match_by_order(const Mechanism& mechanism, const std::vector<std::string>& columns);
    void choose_time(const Mechanism& mechanism, const std::vector<std::string>& columns, bool has_header);
    void match_in_rows(const Mechanism& mechanism, const std::vector<std::string>& columns);
    void match_by_name(const Mechanism& mechanism);
    void match_pose(const Mechanism& mechanism, int link, const std::vector<std::string>& prefixes,
                    Notices& notices);
    void report_unmatched(const Mechanism& mechanism, Notices& notices) const;
    void check_limits(const Mechanism& mechanism, Notices& notices) const;
    /// In radians or metres. NaN for an empty cell.
    double value(const Source& source, std::size_t step) const;
    double value_by_joint_name(const std::string& name, std::size_t row) const;
    std::vector<double> values_at(const Track& track, std::size_t step) const;
    std::pair<std::size_t, std::size_t> complete_steps_around(const Track& track, const Moment& moment) const;

    std::shared_ptr<TimedTable> table_;
    std::string path_;
    std::vector<std::string> names_;  ///< Column names; empty once claimed, or for a column of text.
    std::vector<std::pair<std::size_t, std::size_t>> name_position_columns_;
    std::vector<Track> tracks_;
};

}  // namespace oscar::formats
