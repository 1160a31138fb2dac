#include "base/name_pattern.hpp"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "base/error.hpp"

namespace oscar {

NamePattern::NamePattern(const std::string& path) : before_(path) {
    for (std::size_t at = path.find('%'); at != std::string::npos; at = path.find('%', at + 1)) {
        const std::size_t end = path.find_first_not_of("0123456789", at + 1);
        if (end == std::string::npos || path[end] != 'd' || end - at > 3) continue;
        // In a folder such as `my%20data`, it is a space.
        if (end > at + 1 && path[at + 1] != '0' && path.find('/', end) != std::string::npos) continue;
        std::from_chars(&path[at + 1], &path[end], digits_);
        before_ = path.substr(0, at);
        after_ = path.substr(end + 1);
    }
}

std::string NamePattern::name(std::size_t frame) const {
    return is_numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
}

void NamePattern::remove_from(std::size_t frame) const {
    std::error_code failure;
    while (is_numbered() && std::filesystem::remove(name(frame), failure)) ++frame;
    if (failure)
        throw Error("cannot remove this frame of an earlier film: " + failure.message()).in_file(name(frame));
}

}  // namespace oscar
