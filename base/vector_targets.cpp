#include "base/vector_targets.hpp"

#include <hwy/targets.h>

#include <cstdlib>

namespace oscar::inline base {
namespace {

struct Choice {
    Choice() {
        const char* wanted = std::getenv("OSCAR_VECTORS");
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            const std::string& name = names.emplace_back(hwy::TargetName(target));
            if (names.size() > 1 && (wanted == nullptr || name != wanted)) continue;
            chosen = name;
            hwy::DisableTargets(target - 1);  // better targets have lower bits
        }
    }

    std::vector<std::string> names;
    std::string chosen;
};

/// Made as the program starts, before any vector code runs.
const Choice choice;

}  // namespace

const std::vector<std::string>& vector_targets() {
    return choice.names;
}

const std::string& vector_target() {
    return choice.chosen;
}

}  // namespace oscar::inline base
