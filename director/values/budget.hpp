#pragma once

// Limits on the work that a script may do, and on the size of its values. They draw on the `StepBudget` of
// the active director.

#include <cstdint>

#include "director/values/execution_state.hpp"

namespace oscar::inline director {

inline void spend_steps(std::int64_t steps = 1) {
    active_execution->steps.spend(steps);
}

/// These throw if a list or a text of that length may not be made. Call them before allocating.
void check_list_length(double values);
void check_text_length(double bytes);

}  // namespace oscar::inline director
