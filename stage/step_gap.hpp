#pragma once

// Detects a gap in the times of a simulation's steps.

#include <optional>
#include <span>

namespace oscar::inline stage {

/// The step after which others seem to be missing, as when a solver keeps only its first and its latest: the
/// interval to the next is over ten times as long as any other, and a quarter of the whole. `times` ascend.
inline std::optional<std::size_t> step_before_gap(std::span<const double> times) {
    if (times.size() < 4) return std::nullopt;
    const auto interval_after = [&](std::size_t step) { return times[step + 1] - times[step]; };
    std::size_t longest = 0;
    for (std::size_t step = 1; step + 1 < times.size(); ++step)
        longest = interval_after(step) > interval_after(longest) ? step : longest;
    for (std::size_t step = 0; step + 1 < times.size(); ++step) {
        // Steps at powers of ten are no gap, however they are rounded.
        if (step != longest && interval_after(longest) <= 10.01 * interval_after(step)) return std::nullopt;
    }
    return 4 * interval_after(longest) >= times.back() - times.front() ? std::optional(longest)
                                                                       : std::nullopt;
}

}  // namespace oscar::inline stage
