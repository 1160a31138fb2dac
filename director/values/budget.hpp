#pragma once

#include <cstdint>
#include <limits>

namespace oscar {

/// How much more work the script may do. A step is a call, a turn of a loop, or making one value of a list.
inline thread_local constinit std::int64_t steps_left = std::numeric_limits<std::int64_t>::max();

[[noreturn]] void run_out_of_steps();

inline void spend_steps(std::int64_t steps = 1) {
    steps_left -= steps;
    if (steps_left < 0) run_out_of_steps();
}

/// Errors unless a list or a text of that length may be made. Call them before reserving the memory.
void check_list_length(double values);
void check_text_length(double bytes);

}  // namespace oscar
