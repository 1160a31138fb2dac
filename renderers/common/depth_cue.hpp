#pragma once

// In a close-up, what lies behind the focal point fades a little into the background, so that depth shows
// where there is no outline to tell it.

#include "renderers/common/scenery.hpp"

namespace oscar::renderers {

/// The fade is complete so many half picture heights behind the focal point.
inline constexpr float depth_cue_reach = 2;

/// How far an instance with these bounds in its geometry's space fades at most. That is 0 unless it overflows
/// the picture and holds the focal point, and for a colour map of values, a material or lights of the
/// script's own.
float depth_cue_of(const Scenery& scenery, const Scenery::SceneInstance& object, const Bounds& bounds);

}  // namespace oscar::renderers
