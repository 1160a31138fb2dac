#include "director/values/budget.hpp"

#include "base/error.hpp"

namespace oscar {
namespace {

constexpr double longest = 100e6;
constexpr double bytes_in_a_step = 16;

}  // namespace

void check_list_length(double values) {
    if (values > longest) throw Error("a list may hold 100 million values at most");
    active_execution->steps.check(values);
}

void check_text_length(double bytes) {
    if (bytes > longest) throw Error("a text may be 100 MB at most");
    active_execution->steps.check(bytes / bytes_in_a_step);
}

}  // namespace oscar
