#include "director/values/execution_state.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace oscar::inline director {

ExecutionState no_execution;

void StepBudget::allow(std::int64_t steps) {
    // The instalment varies, or the monitor could meet a loop at the same instruction each time.
    left_ = monitor_ ? std::min(steps, 200 + ++instalments_ % 101) : steps;
    reserve_ = steps - left_;
}

void StepBudget::set_monitor(Monitor monitor) {
    monitor_ = std::move(monitor);
    allow(left_ + reserve_);
}

void StepBudget::run_out(double wanted) {
    if (monitor_ && static_cast<double>(left_ + reserve_) >= wanted) {
        allow(left_ + reserve_);
        monitor_(wanted);
        return;
    }
    allow(0);
    throw Error("the script has used up its steps", Error::Kind::halted)
        .hint("look for a loop that never ends, or raise --max-steps");
}

}  // namespace oscar::inline director
