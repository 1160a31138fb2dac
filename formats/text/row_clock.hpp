#pragma once

// Finds a table's time column and gives each row its time, for readings, poses, joints and particles alike.

#include <functional>
#include <span>

#include "formats/text/table_layout.hpp"

namespace oscar::formats {

/// Whether a column of this name counts time: 2 for times, 1 for steps, otherwise 0.
int time_name_rank(std::string_view name);

/// The column whose name most clearly means time or, failing that, a step number.
std::optional<std::size_t> named_time_column(std::span<const TableLayout::Column> columns);

/// Gives each row its time. Dates and clock stamps become seconds from the first row. A stamp may be split
/// over two columns: a date and a time of day, or seconds and their fractions.
class RowClock {
public:
    /// A row's number in a column, or its date in seconds. NaN if it has none.
    using Stamps = std::function<long double(std::size_t column)>;

    RowClock(std::span<const TableLayout::Column> columns, std::size_t column);

    /// The time of the next row, or NaN if it has none. Rows must be given in order.
    double time_of(const Stamps& row);
    /// Whether that column supplies all or part of the time.
    bool reads(std::size_t column) const { return column == column_ || column == partner_; }
    bool counts_steps() const { return counts_steps_; }
    /// This, `origin` and `unit` are valid once a row has been timed.
    bool counts_from_first_row() const { return ticks_per_second_ > 0; }
    /// The timestamp, in seconds, that has become time 0. It is 0 if times are left as they are.
    long double origin() const;
    std::string unit() const;

private:
    void start(const Stamps& row);
    long double date_seconds(const Stamps& row);

    std::size_t column_;
    std::string unit_;
    bool is_date_;
    bool counts_steps_;
    std::vector<std::size_t> other_dates_;
    std::optional<std::size_t> partner_;
    long double fractions_per_second_ = 0;  ///< The partner column's unit; unused for dates.
    long double ticks_per_second_ = 0;      ///< 0 where times are left as they are.
    std::optional<long double> first_;
    long double first_fraction_ = 0;
    long double last_time_of_day_ = 0;
    int days_passed_ = 0;
};

/// How many seconds a unit of time is.
std::optional<double> seconds_in_unit(std::string_view unit);

}  // namespace oscar::formats
