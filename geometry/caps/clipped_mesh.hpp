#pragma once

// Cuts a triangle mesh that is ready to draw, with its normals, colours, texture and first field.

#include "geometry/caps/section.hpp"

namespace oscar::geometry {

/// What lies behind the plane, open at the cut.
TriangleMesh part_behind(const PlaneSides& sides);
/// The caps, coloured as their rims are. The mesh has the same kinds of arrays as that which was cut.
TriangleMesh cap_mesh_of(const PlaneSides& sides);
/// Those of the two that have triangles must have the same origin and the same kinds of arrays.
TriangleMesh joined_meshes(const TriangleMesh& first, const TriangleMesh& second);

}  // namespace oscar::geometry
