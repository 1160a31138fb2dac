#pragma once

#include <string>
#include <string_view>

#include "stage/image.hpp"

namespace oscar {

/// A PNG, JPEG, WebP, TIFF, BMP, TGA or GIF picture, upright and not multiplied by alpha. In the late library
/// `video`.
Image decode_picture(std::string_view bytes);
/// The same, but not turned as its EXIF data says.
Image decode_stored_picture(std::string_view bytes);

std::string png_of(const Image& image, bool with_alpha = false);

}  // namespace oscar
