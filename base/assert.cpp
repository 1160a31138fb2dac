#include "base/assert.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

namespace oscar::inline base {

bool are_assertions_on = [] {
    const char* setting = std::getenv("OSCAR_ASSERT");
    return setting != nullptr && std::string_view(setting) == "1";
}();

void fail_assertion(const char* condition, const char* rule, const char* file, int line) {
    fmt::print(stderr, "oscar: internal error: {}\n  {}:{}: `{}` does not hold\n", rule, file, line,
               condition);
    std::abort();
}

}  // namespace oscar::inline base
