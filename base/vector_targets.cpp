#include "base/vector_targets.hpp"

#include <fmt/core.h>
#include <hwy/targets.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"

namespace oscar::inline base {
namespace {

/// Best first, which is the order of Highway's bits.
std::vector<std::int64_t> usable_targets() {
    std::int64_t usable = HWY_STATIC_TARGET;
#ifdef __x86_64__
    if (__builtin_cpu_supports("x86-64-v2")) usable |= HWY_SSE4;
    if (__builtin_cpu_supports("x86-64-v3")) usable |= HWY_AVX2;
    if (__builtin_cpu_supports("x86-64-v4")) usable |= HWY_AVX3;
#endif
    std::vector<std::int64_t> targets;
    for (usable &= HWY_TARGETS; usable != 0; usable &= usable - 1) targets.push_back(usable & -usable);
    return targets;
}

std::int64_t chosen_target() {
    const char* const wanted = std::getenv("OSCAR_VECTORS");
    for (const std::int64_t target : usable_targets()) {
        if (wanted == nullptr || *wanted == '\0' || std::string_view(wanted) == hwy::TargetName(target))
            return target;
    }
    throw Error(
        fmt::format("OSCAR_VECTORS is `{}`, which is no instruction set that can be used here", wanted))
        .hint("unset it, or choose from " + joined(vector_targets()));
}

}  // namespace

const std::vector<std::string>& vector_targets() {
    static const std::vector<std::string> names = [] {
        std::vector<std::string> found;
        for (const std::int64_t target : usable_targets()) found.emplace_back(hwy::TargetName(target));
        return found;
    }();
    return names;
}

const std::string& vector_target() {
    static const std::string name = hwy::TargetName(chosen_target());
    return name;
}

}  // namespace oscar::inline base

// Dispatch needs only these two from Highway's library, which spends milliseconds on calibrating a timer as
// it is loaded. They are hidden, so that FFmpeg's codecs keep the library's own.
namespace hwy {

[[gnu::visibility("hidden")]] std::int64_t SupportedTargets() {
    return oscar::chosen_target();
}

[[gnu::visibility("hidden")]] ChosenTarget& GetChosenTarget() {
    static ChosenTarget chosen;
    return chosen;
}

}  // namespace hwy
