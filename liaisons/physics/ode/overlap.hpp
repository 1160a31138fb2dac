#pragma once

// Narrow-phase collision detection: the contact points between two colliders.

#include "liaisons/physics/ode/rigid_body.hpp"

namespace oscar::liaisons {

struct ContactPoint {
    Vec3 position;
    Vec3 normal;  ///< Moving the first collider along it separates the two.
    double depth;
};

/// Adds the points at which two colliders overlap.
void find_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points);

}  // namespace oscar::liaisons
