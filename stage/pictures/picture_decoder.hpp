#pragma once

// The entry points of the late library `video` that decode pictures. They are declared here because FFmpeg is
// wrapped in recorder/, which formats/ cannot include.

#include <string_view>

#include "stage/image.hpp"

namespace oscar::inline stage {

/// Decodes a PNG, JPEG, WebP, TIFF, BMP, TGA or GIF picture, upright and not multiplied by alpha.
Image decode_picture(std::string_view bytes);
/// Like `decode_picture`, but ignores the EXIF orientation.
Image decode_stored_picture(std::string_view bytes);

}  // namespace oscar::inline stage
