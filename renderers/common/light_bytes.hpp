#pragma once

// Converts between an Image's 8-bit sRGB pixels and linear colour. Both have premultiplied alpha.

#include "base/math.hpp"

namespace oscar {

glm::vec4 light_of(const std::uint8_t* pixel);
void set_light(std::uint8_t* pixel, const glm::vec4& light);

}  // namespace oscar
