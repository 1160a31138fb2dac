#include "base/name_pattern.hpp"

#include <fmt/core.h>

#include <charconv>

namespace oscar::inline base {

namespace {

std::string with_single_percent_signs(std::string text) {
    for (std::size_t at = text.find("%%"); at != std::string::npos; at = text.find("%%", at + 1))
        text.erase(at, 1);
    return text;
}

}  // namespace

NamePattern::NamePattern(const std::string& path) : before_(with_single_percent_signs(path)) {
    for (std::size_t at = path.find('%'); at != std::string::npos; at = path.find('%', at + 1)) {
        if (path[at + 1] == '%') {
            ++at;
            continue;
        }
        const std::size_t end = path.find_first_not_of("0123456789", at + 1);
        if (end == std::string::npos || path[end] != 'd' || end - at > 3) continue;
        // In `my%20data`, it is a space: no frame number needs twenty digits.
        if (end > at + 1 && path[at + 1] != '0' && (end > at + 2 || path.find('/', end) != std::string::npos))
            continue;
        std::from_chars(&path[at + 1], &path[end], digits_);
        before_ = with_single_percent_signs(path.substr(0, at));
        after_ = with_single_percent_signs(path.substr(end + 1));
    }
}

std::string NamePattern::literal(std::string_view name) {
    std::string pattern;
    for (const char letter : name) pattern.append(letter == '%' ? 2 : 1, letter);
    return pattern;
}

std::string NamePattern::typed_in(const std::string& path, const std::string& typed) {
    return path.ends_with(typed) ? literal(path.substr(0, path.size() - typed.size())) + typed : path;
}

std::string NamePattern::name(std::size_t frame) const {
    return is_numbered() ? fmt::format("{}{:0{}}{}", before_, frame, digits_, after_) : before_;
}

}  // namespace oscar::inline base
