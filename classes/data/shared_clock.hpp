#pragma once

// Lines up logs that were stamped by one clock. Each log counts its `time` from its own first row, so
// whatever drives or plots several of them must shift those times against each other.

#include <optional>
#include <vector>

namespace oscar::classes {

class Liaison;

/// How a log lies against the earliest of those on its clock.
struct ClockPlace {
    double shift = 0;             ///< Its own time when that one's is 0.
    std::optional<double> start;  ///< Its own time at that one's first row. Unset if it has no stamps.
    std::size_t earliest = 0;     ///< That one's index.
};

/// Logs share a clock if their stamps overlap or nearly meet. One with a `time_offset` has been lined up by
/// the script, and shares none.
std::vector<ClockPlace> places_on_clocks(const std::vector<Liaison*>& liaisons);

/// The follower's own time when the leader's is 0, by the same rules.
double clock_shift(const Liaison& follower, const Liaison& leader);

}  // namespace oscar::classes
