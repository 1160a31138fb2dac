#pragma once

// Converts text files and streams to UTF-8 as they are read.

#include "formats/input/byte_source.hpp"

namespace oscar::formats {

/// Like `decode_text`, for a file of any size or a stream. The first chunk decides whether the data is text,
/// and in which encoding. Plain UTF-8 and binary data pass through unchanged.
ByteSourcePtr decoded_bytes(ByteSourcePtr bytes);

}  // namespace oscar::formats
