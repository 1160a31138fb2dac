#include "base/vector_targets.hpp"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::inline base {
namespace {

struct Choice {
    Choice() {
        if (const char* const variable = std::getenv("OSCAR_VECTORS")) wanted = variable;
        for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
            const std::string& name = names.emplace_back(hwy::TargetName(target));
            if (!chosen.empty() || (!wanted.empty() && name != wanted)) continue;
            chosen = name;
            hwy::DisableTargets(target - 1);  // better targets have lower bits
        }
    }

    std::string wanted;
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
    if (!choice.chosen.empty()) return choice.chosen;
    throw Error(fmt::format("OSCAR_VECTORS is `{}`, which is no instruction set that can be used here",
                            choice.wanted))
        .hint("unset it, or choose from " + joined(choice.names));
}

}  // namespace oscar::inline base
