#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

// Both give sticks. With a radius of 0, one is chosen.

/// The edges of its faces, without those that only cut a flat four-sided face in two.
Geometry wireframe_of(const Geometry& geometry, float radius);
/// For a curved shape, whose triangles are too many to see: its sharp edges, and lines of even u and v.
Geometry wire_net_of(const Geometry& geometry, float radius);

}  // namespace oscar
