#pragma once

#include "renderers/common/scenery.hpp"

namespace oscar {

// Fog, volumes and the floor's pattern are added to OpenGL's picture by the code that the ray tracer has.
bool needs_afterwork(const Scenery& scenery);
/// `depths` are those of the opaque things, infinite where there is none. The picture may be a multiple of
/// the scenery's size.
void do_afterwork(Image& image, const std::vector<float>& depths, const Scenery& scenery, bool on_white);

}  // namespace oscar
