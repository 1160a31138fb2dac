#pragma once

// Narrow-phase collision detection: the contact points between two colliders. It adds round solids and hollow
// ones to the shapes that ODE knows.

#include "liaisons/physics/ode/collider.hpp"

namespace oscar::liaisons {

/// Adds the points at which two colliders overlap.
void find_overlap(const Collider& first, const Collider& second, std::vector<ContactPoint>& points);

}  // namespace oscar::liaisons
