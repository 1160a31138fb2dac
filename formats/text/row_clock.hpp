#pragma once

#include <functional>
#include <span>

#include "formats/text/table_head.hpp"

// How the rows of any table tell their time, whether they hold readings, poses, joints or particles.

namespace oscar {

/// Whether a column of this name counts time: 2 for times, 1 for steps, otherwise 0.
int tells_time(std::string_view name);

/// The column whose name says most surely that it counts time, or else steps.
std::optional<std::size_t> named_time_column(std::span<const TableHead::Column> columns);

/// Gives each row its time. Dates and clock stamps become seconds from the first row. A stamp may be split
/// over two columns: a date and a time of day, or seconds and their fractions.
class RowClock {
public:
    /// A row's number in a column, or its date in seconds. NaN if it has none.
    using Stamps = std::function<long double(std::size_t column)>;

    RowClock(std::span<const TableHead::Column> columns, std::size_t column);

    /// Of each row in turn. NaN if it has none.
    double time_of(const Stamps& row);
    /// Whether it takes a part of its time from that column.
    bool reads(std::size_t column) const { return column == column_ || column == partner_; }
    bool counts_steps() const { return counts_steps_; }
    /// These are known once a row has been timed.
    bool counts_from_first_row() const { return per_second_ > 0; }
    /// In seconds, the stamp that has become time 0; or 0.
    double origin() const;
    std::string unit() const;

private:
    void start(const Stamps& row);
    long double moment_in(const Stamps& row);

    std::size_t column_;
    std::string unit_;
    bool is_date_;
    bool counts_steps_;
    std::vector<std::size_t> other_dates_;
    std::optional<std::size_t> partner_;
    long double fractions_per_second_ = 0;  ///< Of the partner, unless these are dates.
    long double per_second_ = 0;            ///< 0 where times are left as they are.
    std::optional<long double> first_;
    long double first_fraction_ = 0;
    long double last_time_of_day_ = 0;
    int days_passed_ = 0;
};

/// How many seconds a unit of time is.
std::optional<double> seconds_in_unit(std::string_view unit);

}  // namespace oscar
