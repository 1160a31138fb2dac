#pragma once

#include <string_view>
#include <vector>

#include "formats/input/bytes.hpp"

// Unpacking stops with an error at the limit in docs/formats.md. `path` is for errors.

namespace oscar {

/// What `packed` holds, if it is gzip, zstd, xz or bzip2; otherwise itself. It is unpacked into a temporary
/// file, only as far as it is read.
BytesPtr unpacked(BytesPtr packed, const std::string& path);

/// `run.dump` for `run.dump.xz`.
std::string_view without_packing(std::string_view name);

struct ZipMember {
    std::string name;
    std::string bytes;
};

std::vector<ZipMember> unzip(std::string bytes, const std::string& path);
/// Of the first member of the archive that starts so, as much as is quickly had.
ZipMember start_of_zip(std::string start);

}  // namespace oscar
