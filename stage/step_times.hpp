#pragma once

// Locates a time among the steps of a run, and repairs step times that do not ascend.

#include <span>
#include <string>
#include <vector>

namespace oscar::inline stage {

/// A time, as a step and the fraction of the way to the next.
struct Moment {
    std::size_t step = 0;
    double fraction = 0;
};

/// `times` ascend. Before the first and after the last, that step holds. A time within a millionth of the way
/// to a step is that step, so that rounding never makes a frame read two.
Moment moment_at(std::span<const double> times, double time);

struct StepOrder {
    std::vector<std::size_t> kept;  ///< The indices of the steps that are kept, in order.
    std::vector<double> times;      ///< The times of the kept steps, in ascending order.
    std::string repair;             ///< Tells the user how the times were repaired. Empty if they were not.
};

/// Where time goes back, as after a restart, the later steps win. Times that never advance become 0, 1, 2.
StepOrder order_steps(std::span<const double> times);

}  // namespace oscar::inline stage
