#pragma once

// Subdivides surfaces, so that they can be displaced.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Subdivides a surface into about `wanted_triangles` of even size, or more if it had more. The result has
/// normals and welded points, and keeps only the first field.
TriangleMesh refined(const TriangleMesh& geometry, std::size_t wanted_triangles);

}  // namespace oscar::geometry
