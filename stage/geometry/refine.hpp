#pragma once

#include "stage/geometry/geometry.hpp"

namespace oscar {

/// A lone sphere gets triangles. Anything else stays as it is.
Geometry as_triangles(const Geometry& geometry);
/// The same surface in about so many triangles of even size, or more if it had more. It has normals, points
/// at one place are one point, and of its fields only the first is kept.
Geometry refined(const Geometry& geometry, std::size_t wanted_triangles);
/// The edges of its faces as sticks, without those that only cut a flat four-sided face in two. With a radius
/// of 0, one is chosen.
Geometry wireframe_of(const Geometry& geometry, float radius);

}  // namespace oscar
