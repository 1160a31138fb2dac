#pragma once

// Turns a triangle mesh into sticks along its edges or isolines. With a radius of 0, one is chosen.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The mesh's edges, without the diagonals of flat quads.
ParticleSet wireframe_of(const TriangleMesh& mesh, float radius);
/// For a curved shape, whose triangles are too many to see: its sharp edges, and isolines of u and v.
ParticleSet isoline_wireframe_of(const TriangleMesh& mesh, float radius);

}  // namespace oscar::geometry
