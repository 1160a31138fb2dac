#pragma once

// Finds the pixels that need supersampling because a stick thinner than a pixel crosses them.

#include <vector>

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// For each pixel, whether a stick crosses it that a ray through the pixel's middle could miss. Empty if
/// there is no such stick.
std::vector<bool> pixels_of_thin_sticks(const Scenery& scenery, Size size);

}  // namespace oscar::renderers
