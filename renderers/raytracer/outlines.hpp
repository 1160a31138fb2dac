#pragma once

#include "renderers/common/scenery.hpp"

namespace oscar {

class EmbreeWorld;

/// Draws lines round the things in a picture of this scenery, and along their creases, if its settings ask
/// for them. It uses `world` if there is one.
void add_outlines(Image& image, const Scenery& scenery, EmbreeWorld* world = nullptr);

}  // namespace oscar
