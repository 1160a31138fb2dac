#pragma once

#include "renderers/common/scenery.hpp"

namespace oscar {

/// One way from a point to a lamp.
struct LampRay {
    Vec3f direction{0};
    float distance = 0;
    /// It multiplies the lamp's colour: what a white surface would show if all the light came this way.
    float strength = 0;
    float density = 0;  ///< Of this direction, for each steradian. 0 for a lamp with no size.
};

/// From two numbers between 0 and 1.
LampRay pick_ray(const Lamp& lamp, const Vec3f& from, const Vec2f& chance);
/// The same for a given direction. Its strength is 0 if it misses the lamp.
LampRay ray_along(const Lamp& lamp, const Vec3f& from, const Vec3f& direction);

}  // namespace oscar
