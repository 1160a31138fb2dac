#include "director/values/budget.hpp"

#include <algorithm>
#include "base/error.hpp"

namespace oscar {
namespace {

constexpr double longest = 100e6;
constexpr double bytes_in_a_step = 16;
constexpr std::int64_t steps_between_looks = 251;  // a prime, so that no loop is always met at the same place

thread_local StepWatch* watch = nullptr;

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
    steps_left = watch != nullptr ? std::min(steps, steps_between_looks) : steps;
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
