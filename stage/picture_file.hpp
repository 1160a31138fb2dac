#pragma once

#include <string>
#include <string_view>

#include "stage/image.hpp"

namespace oscar {

/// A PNG, JPEG, WebP, TIFF, BMP, TGA or GIF picture as it is stored: not turned, and not multiplied by alpha.
/// In the late library `video`.
Image decode_picture(std::string_view bytes);

std::string png_of(const Image& image, bool with_alpha = false);

}  // namespace oscar
