#pragma once

// Chooses round tick values for axes and legends, and typesets their labels.

#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar::inline base {

/// The largest of 1, 2 or 5 times a power of ten that is no more than a positive number.
double floor_to_nice_number(double number);

/// The marks along an axis.
struct Ticks {
    std::vector<double> values;
    double step = 0;  ///< 0 if they are not evenly spaced.

    /// Round values inside the range: at most `max_ticks`, and at least about half as many.
    static Ticks within(const Range& range, int max_ticks);
    /// Powers of ten, with 2 and 5 times those if there is room. The range lies above 0.
    static Ticks logarithmic(const Range& range, int max_ticks);
    /// The labels of evenly spaced ticks all have the same number of decimals.
    std::string label(double value) const;
};

/// Rounds to significant `digits`, with a true minus sign, and as in 1.5×10⁶ if very large or small.
std::string typeset_number(double number, int digits);
/// Fixed-point notation, with a true minus sign.
std::string typeset_decimal(double number, int decimals);
/// How many decimals tell numbers apart that differ by `step`.
int decimals_for(double step);

}  // namespace oscar::inline base
