#pragma once

#include "stage/data/bytes.hpp"

namespace oscar {

/// What `packed` holds, if it is gzip or zstd; otherwise itself. It is unpacked into a temporary file, only
/// as far as it is read. `path` is for errors.
BytesPtr unpacked(BytesPtr packed, const std::string& path);

}  // namespace oscar
