#include "director/values/budget.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace oscar {
namespace {

constexpr double longest = 100e6;
constexpr double bytes_in_a_step = 16;

thread_local StepWatch* watch = nullptr;

/// It varies, or a loop could be met at the same place each time.
std::int64_t steps_to_next_look() {
    thread_local std::int64_t looks = 0;
    return 200 + ++looks % 101;
}

}  // namespace

StepWatch::StepWatch(std::function<void(double)> look) : look_(std::move(look)) {
    watch = this;
    allow_steps(steps_left);
}

StepWatch::~StepWatch() {
    steps_left += reserve_;
    watch = nullptr;
}

void allow_steps(std::int64_t steps) {
    steps_left = watch != nullptr ? std::min(steps, steps_to_next_look()) : steps;
    if (watch != nullptr) watch->reserve_ = steps - steps_left;
}

void run_out_of_steps(double wanted) {
    if (watch != nullptr && static_cast<double>(watch->reserve_ + steps_left) >= wanted) {
        allow_steps(watch->reserve_ + steps_left);
        return watch->look_(wanted);
    }
    allow_steps(0);
    throw Error("the script has used up its steps", Error::Kind::halted)
        .hint("look for a loop that never ends, or raise --max-steps");
}

void check_list_length(double values) {
    if (values > longest) throw Error("a list may hold 100 million values at most");
    if (values > static_cast<double>(steps_left)) run_out_of_steps(values);
}

void check_text_length(double bytes) {
    if (bytes > longest) throw Error("a text may be 100 MB at most");
    if (bytes / bytes_in_a_step > static_cast<double>(steps_left)) run_out_of_steps(bytes / bytes_in_a_step);
}

}  // namespace oscar
