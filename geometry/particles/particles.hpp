#pragma once

#include "stage/data/geometry.hpp"

// What is done to geometry that is particles, and not a mesh.

namespace oscar {

/// Those at `places`, in that order, with the bonds among them.
ParticleSet only_particles(ParticleSet particles, const std::vector<std::uint32_t>& places);

/// Gives them these ids, and puts them in their order. An error if two are the same.
ParticleSet sorted_by_id(ParticleSet particles, std::vector<std::int64_t> ids);

/// Whether a field says what a particle is, and not how it is doing, so that it holds for a whole run.
bool is_lasting(const FieldInfo& field);

/// Gives the particles the ids, bonds and lasting fields of those in `topology`, which are as many.
ParticleSet with_topology(ParticleSet particles, const ParticleSet& topology);

}  // namespace oscar
