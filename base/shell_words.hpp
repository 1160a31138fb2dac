#pragma once

// Quotes text for shell commands.

#include <string>
#include <string_view>

namespace oscar::inline base {

/// The quoting is valid in bash, zsh and fish, for text with no backslash.
inline std::string shell_quoted(std::string_view text) {
    std::string quoted = "'";
    for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    return quoted + "'";
}

/// A file's name in a command that the user is told to type.
inline std::string as_argument(const std::string& path) {
    const std::string name = path.starts_with('-') ? "./" + path : path;
    const bool is_plain =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./") ==
        std::string::npos;
    return is_plain ? name : shell_quoted(name);
}

}  // namespace oscar::inline base
