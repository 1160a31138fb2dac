#pragma once

#include "base/math.hpp"

namespace oscar {

// Between a pixel of an Image and linear light. In both, the colour is multiplied by alpha.
glm::vec4 light_of(const std::uint8_t* pixel);
void set_light(std::uint8_t* pixel, const glm::vec4& light);

}  // namespace oscar
