#pragma once

// Parses dates and Unix timestamps. `RowClock` alone decides which of them count from a table's first row.

#include <optional>
#include <string>
#include <string_view>

namespace oscar::formats {

/// Parses a number as a long double, since a double resolves only about a microsecond of the present date.
/// Falls back on `approximate`, the same cell read as a double.
long double parse_timestamp(std::string_view cell, double approximate);

/// Whether the number could be a Unix timestamp of a date from 1989 to 2096.
bool is_epoch_timestamp(double number);

/// Infers a present-day timestamp's unit from its magnitude: 1, 1e3, 1e6 or 1e9 ticks per second.
long double timestamp_ticks_per_second(long double stamp);

/// The seconds in `2026-03-01T12:00:00.5+01:00`, since 1970, or in `12:00:00.5`.
std::optional<long double> parse_date_time(std::string_view cell);
/// Like `parse_date_time`, for a date such as `01/03/2026 12:00`, whose day and month are ambiguous.
std::optional<long double> parse_slashed_date(std::string_view cell, bool is_day_first);
/// The inverse of `parse_date_time`, to a nanosecond.
std::string date_as_text(long double seconds);

}  // namespace oscar::formats
