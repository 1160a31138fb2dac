#pragma once

// Tessellates the sticks between particles, which VTK draws as a mesh.

#include "stage/data/geometry.hpp"

namespace oscar::renderers {

/// The sticks as open tubes. Each half takes its colour and its first field's value from its end particle.
TriangleMesh mesh_of_sticks(const ParticleSet& particles);

}  // namespace oscar::renderers
