#pragma once

// A tube with flat ends along a row of sticks. It has far fewer triangles than their capsules would.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Whether its sticks join each of its points to the next, and it has two at least.
bool is_chain(const ParticleSet& particles);
/// The tube has the radius of each particle.
TriangleMesh tube_along(const ParticleSet& chain);

}  // namespace oscar::geometry
