#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// The sticks of some particles as open tubes. Each half has the first field's value of its end.
TriangleMesh mesh_of_sticks(const ParticleSet& particles);

}  // namespace oscar
