#include "director/values/budget.hpp"

#include "base/error.hpp"

namespace oscar {
namespace {

constexpr double longest = 100e6;
constexpr double bytes_in_a_step = 16;

}  // namespace

void run_out_of_steps() {
    steps_left = 0;
    throw Error("the script has used up its steps", Error::Kind::halted)
        .hint("look for a loop that never ends, or raise --max-steps");
}

void check_list_length(double values) {
    if (values > longest) throw Error("a list may hold 100 million values at most");
    if (values > static_cast<double>(steps_left)) run_out_of_steps();
}

void check_text_length(double bytes) {
    if (bytes > longest) throw Error("a text may be 100 MB at most");
    if (bytes / bytes_in_a_step > static_cast<double>(steps_left)) run_out_of_steps();
}

}  // namespace oscar
