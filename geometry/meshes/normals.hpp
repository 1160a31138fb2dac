#pragma once

// Computes vertex normals for a triangle mesh, with creases.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Shades a mesh smoothly, but keeps an edge sharp where its faces meet at more than `crease_degrees`.
TriangleMesh with_normals(TriangleMesh mesh, double crease_degrees);

}  // namespace oscar::geometry
