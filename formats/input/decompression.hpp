#pragma once

// Decompresses files and reads zip archives. Output beyond the size limit in docs/formats.md is an error.
// `path` is used only in error messages.

#include <string_view>
#include <vector>

#include "formats/input/byte_source.hpp"

namespace oscar::formats {

/// The decompressed content if the data is gzip, zstd, xz or bzip2; otherwise the source itself. It is
/// decompressed into a temporary file, only as far as it is read.
ByteSourcePtr decompressed_bytes(ByteSourcePtr compressed, const std::string& path);

/// `run.dump` for `run.dump.xz`.
std::string_view without_compression_suffix(std::string_view name);

struct ZipMember {
    std::string name;
    std::string bytes;
};

std::vector<ZipMember> unzip(std::string bytes, const std::string& path);
/// Given the first bytes of a zip archive, returns its first member's name and first chunk of content.
ZipMember peek_zip(std::string start);

}  // namespace oscar::formats
