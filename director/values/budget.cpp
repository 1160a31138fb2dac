#include "director/values/budget.hpp"

#include "base/error.hpp"

namespace oscar::inline director {
namespace {

constexpr double max_length = 100e6;
constexpr double bytes_per_step = 16;

}  // namespace

void check_list_length(double values) {
    if (values > max_length) throw Error("a list may hold 100 million values at most");
    active_execution->steps.check(values);
}

void check_text_length(double bytes) {
    if (bytes > max_length) throw Error("a text may be 100 MB at most");
    active_execution->steps.check(bytes / bytes_per_step);
}

}  // namespace oscar::inline director
