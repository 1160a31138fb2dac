#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// A lone sphere that is no particle gets triangles. Anything else stays as it is.
Geometry as_triangles(const Geometry& geometry);
/// The same surface in about so many triangles of even size, or more if it had more. It has normals, points
/// at one place are one point, and of its fields only the first is kept.
TriangleMesh refined(const TriangleMesh& geometry, std::size_t wanted_triangles);
}  // namespace oscar
