#pragma once

// Cuts a scenery at the near end of the camera's clipping range, and caps the cuts. Renderers clip what they
// see by themselves. The geometry is cut too, so that what has gone does not shade what it has laid open.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// It leaves alone whatever the camera is inside of, such as a room. A plane close to the camera only keeps
/// things off the lens, so then what reaches behind the camera gets its caps but stays, to cast its shadow.
void cut_at_near_plane(Scenery& scenery);

}  // namespace oscar::renderers
