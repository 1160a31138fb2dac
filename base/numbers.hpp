#pragma once

// Parses and formats numbers and byte sizes, regardless of locale.

#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace oscar::inline base {

/// The whole of `word` as a number, in any locale. Fortran's `1.0D+03` and `0.25-104` are numbers.
std::optional<double> parse_number(std::string_view word);

/// The error for a `word` in a data file that is not a finite number.
Error not_a_number(std::string_view word);

/// As scripts print it: `%.10g`, and never `-0`.
std::string format_number(double number);

/// The shortest decimal that gives this float: what a file most likely said, without the noise of widening.
double shortest_decimal(float number);

/// As in "1.5 GB".
std::string format_bytes(std::uint64_t bytes);
/// Parses a number with an optional k, M, G or T (powers of 1000) and an optional B.
std::optional<std::uint64_t> parse_bytes(std::string_view text);

}  // namespace oscar::inline base
