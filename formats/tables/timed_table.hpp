#pragma once

// Puts the rows of a table on a time axis: chooses the time column, orders the rows and drops those that a
// restart has superseded. Files are read to their end, and a stream as far as it has been pulled.

#include <functional>
#include <map>

#include "formats/steps/step_series.hpp"
#include "formats/tables/table_data.hpp"
#include "formats/text/row_clock.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::formats {

class TimedTable;

/// The interface through which other liaisons read a TABLE's rows.
class TableHolder {
public:
    static constexpr const char* class_name = "TABLE";

    virtual ~TableHolder() = default;
    /// Throws if the TABLE has no rows and expects none.
    virtual std::shared_ptr<TimedTable> shared_table() const = 0;
};

/// Statistics of a column, over the rows that are played.
struct ColumnSummary {
    std::size_t count = 0;
    double sum = 0;
    std::size_t min_step = 0;
    std::size_t max_step = 0;
    std::size_t steps_scanned = 0;
};

class TimedTable {
public:
    TimedTable(FileSequence files, bool is_stream, Notices& notices)
        : files_(std::move(files)), is_stream_(is_stream), notices_(notices) {}
    /// A table that a script fills, or one made from another whose times counted from `origin`.
    TimedTable(TableData data, Notices& notices, std::optional<long double> origin = std::nullopt)
        : notices_(notices),
          data_(std::move(data)),
          has_ended_(true),
          is_script_owned_(true),
          given_origin_(origin) {}

    /// Reads a file to its end, and a stream to its first row.
    const TableData& data();
    /// The ascending times of the rows that are played. May be empty for a table that a script fills.
    const std::vector<double>& times();
    /// For each of `times`, the index of its row in `data`.
    const std::vector<std::size_t>& rows();
    /// Unset if the row number serves as time.
    std::optional<std::size_t> time_column();
    std::string time_unit();
    /// In seconds, the clock stamp that has become time 0. Unset if times are as the file gives them.
    std::optional<long double> clock_origin();
    /// The same for `raw_times`.
    std::optional<long double> raw_clock_origin();
    bool is_stream() const { return is_stream_; }
    /// The time of every row in `data`, before the rows are put in order.
    const std::vector<double>& raw_times();
    /// Whether that column holds the time, or a part of it.
    bool is_time_column(std::size_t column);
    /// Tells the user if the first column is taken for time on weak grounds.
    void warn_of_guessed_time();

    /// Computed once, and updated as rows are added.
    const ColumnSummary& summary(std::size_t column);
    /// A counter that changes whenever `times` and `rows` do.
    std::uint64_t revision();
    /// The file and line of a row in `data`.
    Location locate(std::size_t row) const;

    bool is_open() const { return is_stream_ && !has_ended_; }
    bool pull();

    /// With no column, the row number serves as time.
    void choose_time_column(std::optional<std::size_t> column);
    /// Makes rows that repeat a time be skipped without a warning.
    void expect_repeated_times() { data_.repeats_rows = true; }
    /// For adding rows to a table that a script fills.
    TableData& mutable_data();

private:
    bool read_more();
    void update_times();
    void look_for_time_in_text();
    void reset_times();
    std::optional<std::size_t> default_time_column();
    void time_new_rows();
    bool append_new_rows();
    void time_all_rows();
    void separate_runs(std::vector<double>& times) const;

    FileSequence files_;
    bool is_stream_ = false;
    Notices& notices_;
    std::unique_ptr<TableReader> reader_;
    std::size_t files_opened_ = 0;
    std::string path_;
    std::map<std::size_t, std::string> paths_;  ///< Each file's path, keyed by its first row.
    TableData data_;
    bool has_ended_ = false;
    bool is_script_owned_ = false;
    std::optional<long double> given_origin_;
    bool has_checked_text_columns_ = false;

    bool is_time_column_chosen_ = false;
    std::optional<std::size_t> time_column_;
    std::size_t rising_rows_ = 0;  ///< The number of rows over which the first column is known to ascend.
    std::optional<RowClock> row_clock_;
    std::vector<double> raw_times_;
    std::vector<double> times_;
    std::vector<std::size_t> rows_;
    std::size_t rows_timed_ = 0;
    StreamClock clock_;
    std::map<std::size_t, ColumnSummary> summaries_;
    std::uint64_t revision_ = 0;
};

}  // namespace oscar::formats
