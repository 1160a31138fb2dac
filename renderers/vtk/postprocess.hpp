#pragma once

// Adds fog, volumes and the floor's pattern to OpenGL's picture, with the same code as the ray tracer.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

bool needs_postprocess(const Scenery& scenery);
/// `depths` holds the depth of the opaque surface at each pixel, or infinity. The picture's size may be a
/// multiple of the scenery's.
void postprocess(Image& image, const std::vector<float>& depths, const Scenery& scenery, bool on_white);

}  // namespace oscar::renderers
