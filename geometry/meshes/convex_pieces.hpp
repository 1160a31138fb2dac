#pragma once

// Approximate convex decomposition: a concave surface is cut by planes until the hull of each part fits it.

#include "geometry/meshes/hull.hpp"

namespace oscar::geometry {

/// Whether the convex hull closes off a hollow, a hole or a notch. A `sheet` has hollows on both its sides.
bool is_concave(const Polyhedron& surface, const Polyhedron& hull, bool is_sheet);

/// Convex hulls that together fit the surface to about a hundredth of its size, or as well as 64 can.
std::vector<Polyhedron> convex_pieces(const Polyhedron& surface, bool is_sheet);

}  // namespace oscar::geometry
