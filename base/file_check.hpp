#pragma once

// A hook by which code below the readers can report that a file is of the wrong format.

#include <atomic>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace oscar::inline base {

/// Set by formats/detection/file_kind.hpp. Throws an error that names the file's format, unless that suits
/// `reader`, which is a class name or `media_reader`.
inline std::atomic<void (*)(const std::string& path, std::string_view reader)> file_check = nullptr;

inline constexpr std::string_view media_reader = "media";

inline void check_file(const std::string& path, std::string_view reader) {
    if (const auto check = file_check.load()) check(path, reader);
}

/// Calls `read` to decode a picture, film or sound. FFmpeg decodes more formats than OSCAR can identify, so
/// the file is checked only if that fails.
auto read_as_media(const std::string& path, const auto& read) {
    try {
        return read();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::plain) check_file(path, media_reader);
        throw;
    }
}

}  // namespace oscar::inline base
