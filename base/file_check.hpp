#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace oscar {

/// What a file is can only be told above the readers, in liaisons/intake/file_kind.hpp, which sets this. It
/// throws an error that names the file's kind, if that is not for `reader`: a class, or `script_reader`.
inline std::atomic<void (*)(const std::string& path, std::string_view reader)> file_check = nullptr;

inline constexpr std::string_view script_reader = "script";

inline void check_file(const std::string& path, std::string_view reader) {
    if (const auto check = file_check.load()) check(path, reader);
}

}  // namespace oscar
