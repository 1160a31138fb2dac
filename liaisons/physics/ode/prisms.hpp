#pragma once

// Cylinders and boxes whose axes are parallel, as are those of pucks on a table. They meet as their sections
// do, which gives an exact normal where ODE's search is degrees out.

#include "liaisons/physics/ode/collider.hpp"

namespace oscar::liaisons {

bool is_prism(const CollisionShape& shape);

/// At most the distance between two parallel prisms, and negative if they overlap. Nothing for other pairs.
std::optional<double> gap_between_prisms(const Collider& first, const Collider& second);

/// The ends of the line along which a cylinder's side meets a parallel prism, if at all. The normals push the
/// cylinder. Nothing for other pairs, or if they may meet at a cap.
std::optional<std::vector<ContactPoint>> side_contacts(const Collider& cylinder, const Collider& other);

}  // namespace oscar::liaisons
