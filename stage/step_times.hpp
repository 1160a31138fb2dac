#pragma once

#include <span>
#include <string>
#include <vector>

namespace oscar {

/// A time, as a step and the share of the way to the next.
struct Moment {
    std::size_t step = 0;
    double fraction = 0;
};

/// `times` ascend. Before the first and after the last, that step holds. A time within a millionth of the way
/// to a step is that step, so that rounding never makes a frame read two.
Moment moment_at(std::span<const double> times, double time);

struct StepOrder {
    std::vector<std::size_t> kept;  ///< Indices, in order.
    std::vector<double> times;      ///< Of those kept. They ascend.
    std::string repair;             ///< What was done to make them ascend, for the user. Empty if nothing.
};

/// Where time goes back, as after a restart, the later steps win. Times that never advance become 0, 1, 2.
StepOrder order_steps(std::span<const double> times);

}  // namespace oscar
