#pragma once

#include "formats/input/bytes.hpp"

namespace oscar {

/// As `decode_text`, for a file of any size and for a stream. Its start tells whether it is text, and in
/// which encoding. Plain UTF-8, and what is no text, stay as they are.
BytesPtr decoded_bytes(BytesPtr bytes);

}  // namespace oscar
