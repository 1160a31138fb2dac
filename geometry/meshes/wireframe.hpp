#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

// Both give sticks. With a radius of 0, one is chosen.

/// The edges of its faces, without those that only cut a flat four-sided face in two.
ParticleSet wireframe_of(const TriangleMesh& mesh, float radius);
/// For a curved shape, whose triangles are too many to see: its sharp edges, and lines of even u and v.
ParticleSet wire_net_of(const TriangleMesh& mesh, float radius);

}  // namespace oscar
