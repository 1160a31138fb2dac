#pragma once

// The contact points between two of the shapes that ODE knows: primitives, convex hulls and meshes.

#include <algorithm>

#include "liaisons/physics/ode/collider.hpp"

namespace oscar::liaisons {

/// Where faces barely touch, rounding decides which corners overlap, and an impact on just those would tip
/// the bodies. So once one point touches, those within this distance count too.
inline double touch_margin(const Collider& first, const Collider& second) {
    return 2e-4 * std::min({first.shape.thickness(), second.shape.thickness(), 1.0});
}

/// Unless it `wants_patch`, a face may get a single point, which is far quicker to find.
void find_ode_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points,
                      bool wants_patch = true);

/// Clips `part`, a range of t on the line `from + t * direction`, to the inside of a plane, box, cylinder or
/// hull.
Range clip_line(const CollisionShape& shape, const Vec3& from, const Vec3& direction, Range part);

/// Adds the deepest point of a patch, and those furthest out in six directions.
void add_extreme_points(const std::vector<ContactPoint>& patch, std::vector<ContactPoint>& points);

}  // namespace oscar::liaisons
