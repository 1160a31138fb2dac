#pragma once

// Samples directions from a point towards a lamp, and evaluates their probability densities.

#include "renderers/common/scenery.hpp"

namespace oscar {

/// One direction from a point to a lamp.
struct LampRay {
    Vec3f direction{0};
    float distance = 0;
    /// Multiplies the lamp's colour to give what a white surface would show if all its light came this way.
    float strength = 0;
    float density = 0;  ///< Per steradian. 0 for a lamp with no size.
};

/// `random` holds two uniform numbers between 0 and 1.
LampRay pick_ray(const Lamp& lamp, const Vec3f& from, const Vec2f& chance);
/// The sample for a given direction. Its strength is 0 if the ray misses the lamp.
LampRay ray_along(const Lamp& lamp, const Vec3f& from, const Vec3f& direction);

}  // namespace oscar
