#pragma once

// Draws a scenery's `lines`, which are lines and dots with a width in pixels, over the picture of all else.
// They are unlit, cast no shadows, and are the same at every quality.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

void draw_lines(Image& image, const Scenery& scenery);

}  // namespace oscar::renderers
