#pragma once

#include <cstdint>
#include <functional>
#include <limits>

namespace oscar {

/// How much more work the script may do. A step is a call, a turn of a loop, or making one value of a list.
inline thread_local constinit std::int64_t steps_left = std::numeric_limits<std::int64_t>::max();

/// Throws, unless a StepWatch has more to give.
[[gnu::cold]] void run_out_of_steps(double wanted = 0);
/// Sets the whole allowance.
void allow_steps(std::int64_t steps);

/// While one lives, it hands the allowance out in small parts, and between them asks whether to go on.
class StepWatch {
public:
    /// `look` may throw. It gets the number of steps that are wanted at once, if that is known.
    explicit StepWatch(std::function<void(double wanted)> look);
    StepWatch(const StepWatch&) = delete;
    StepWatch& operator=(const StepWatch&) = delete;
    ~StepWatch();

private:
    friend void run_out_of_steps(double wanted);
    friend void allow_steps(std::int64_t steps);

    std::function<void(double)> look_;
    std::int64_t reserve_ = 0;
};

inline void spend_steps(std::int64_t steps = 1) {
    steps_left -= steps;
    if (steps_left < 0) run_out_of_steps();
}

/// Errors unless a list or a text of that length may be made. Call them before reserving the memory.
void check_list_length(double values);
void check_text_length(double bytes);

}  // namespace oscar
