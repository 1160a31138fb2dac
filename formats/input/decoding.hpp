#pragma once

// Converts text files and streams to UTF-8 as they are read.

#include "formats/input/bytes.hpp"

namespace oscar {

/// Like `decode_text`, for a file of any size or a stream. The first chunk decides whether the data is text,
/// and in which encoding. Plain UTF-8 and binary data pass through unchanged.
BytesPtr decoded_bytes(BytesPtr bytes);

}  // namespace oscar
