#pragma once

// Converts between an Image's 8-bit sRGB pixels and linear colour. Both have premultiplied alpha.

#include "base/math.hpp"

namespace oscar::renderers {

glm::vec4 decode_pixel(const std::uint8_t* pixel);
void encode_pixel(std::uint8_t* pixel, const glm::vec4& linear);

}  // namespace oscar::renderers
