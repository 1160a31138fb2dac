#pragma once

// Draws silhouettes and creases over a rendered picture, whichever renderer drew it.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

class EmbreeWorld;

/// Does nothing unless the shot's settings ask for outlines. If `world` is null, it builds a temporary one.
void add_outlines(Image& image, const Scenery& scenery, EmbreeWorld* world = nullptr);

}  // namespace oscar::renderers
