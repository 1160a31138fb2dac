#pragma once

// Draws silhouettes and creases over a rendered picture, whichever renderer drew it.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// Does nothing unless the shot's settings ask for outlines.
void add_outlines(Image& image, const Scenery& scenery);

}  // namespace oscar::renderers
