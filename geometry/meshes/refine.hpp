#pragma once

// Tessellates and subdivides surfaces, so that they can be textured or displaced.

#include "stage/data/geometry.hpp"

namespace oscar {

/// Tessellates a lone sphere that has no particle data. Any other geometry is returned unchanged.
Geometry as_triangles(const Geometry& geometry);
/// Subdivides a surface into about `wanted_triangles` of even size, or more if it had more. The result has
/// normals and welded points, and keeps only the first field.
TriangleMesh refined(const TriangleMesh& geometry, std::size_t wanted_triangles);
}  // namespace oscar
