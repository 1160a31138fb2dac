#pragma once

// What a legend says of data that goes beyond its colours.

#include <string>
#include <vector>

#include "base/math.hpp"
#include "base/round_numbers.hpp"

namespace oscar::inline stage {

/// Stands among a legend's notes until a still has been chosen. See engine/shooting/still_legends.hpp.
inline constexpr const char* pending_range_note = "the range of the data";

inline std::vector<std::string> range_notes(const Range& data, const Range& colors) {
    const double tolerance = 1e-3 * (colors.high - colors.low);
    std::vector<std::string> notes;
    if (data.high > colors.high + tolerance)
        notes.push_back("data goes up to " + typeset_number(data.high, 3));
    if (data.low < colors.low - tolerance)
        notes.push_back("data goes down to " + typeset_number(data.low, 3));
    return notes;
}

}  // namespace oscar::inline stage
