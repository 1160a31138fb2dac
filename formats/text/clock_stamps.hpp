#pragma once

// Reads dates and clock stamps. `RowClock` alone decides which of them count from a table's first row.

#include <optional>
#include <string>
#include <string_view>

namespace oscar {

/// A number more precisely than a double, which holds only about a microsecond of the present date. `rough`
/// is the same as a double.
long double stamp_in(std::string_view cell, double rough);

/// Whether it could count from 1970 to a date from 1989 to 2096.
bool is_clock_stamp(double number);

/// Stamps of the present era are told by their size: seconds, or thousandths, millionths or billionths.
long double stamps_per_second(long double stamp);

/// The seconds in `2026-03-01T12:00:00.5+01:00`, since 1970, or in `12:00:00.5`.
std::optional<long double> seconds_in_date(std::string_view cell);
/// The same of a date such as `01/03/2026 12:00`, which could be meant either way.
std::optional<long double> seconds_in_slashed_date(std::string_view cell, bool is_day_first);
/// The other way, to a nanosecond.
std::string date_as_text(long double seconds);

}  // namespace oscar
