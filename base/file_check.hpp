#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace oscar {

/// What a file is can only be told above the readers, in formats/detection/file_kind.hpp, which sets this. It
/// throws an error that names the file's kind, if that is not for `reader`: a class, or one of those below.
inline std::atomic<void (*)(const std::string& path, std::string_view reader)> file_check = nullptr;

inline constexpr std::string_view media_reader = "media";

inline void check_file(const std::string& path, std::string_view reader) {
    if (const auto check = file_check.load()) check(path, reader);
}

/// Gives what `read` makes of a picture or the like. FFmpeg decodes more than OSCAR knows by name, so the
/// file is checked only if that fails.
auto read_as_media(const std::string& path, const auto& read) {
    try {
        return read();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::plain) check_file(path, media_reader);
        throw;
    }
}

}  // namespace oscar
