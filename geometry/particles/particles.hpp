#pragma once

// Subsets and sorts particles, and gives them the ids, bonds and names of a separate topology.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Keeps the particles at `indices`, in that order, with the bonds among them.
ParticleSet only_particles(ParticleSet particles, std::span<const std::uint32_t> indices);

/// Gives the particles these ids, and sorts them by id. Throws if two ids are the same.
ParticleSet sorted_by_id(ParticleSet particles, SharedArray<std::int64_t> ids);

/// Whether a field, such as a name or a mass, is taken to be constant over a whole run.
bool is_static_field(const FieldInfo& field);

/// Gives the particles the ids, bonds and lasting fields of those in `topology`, which must be as many.
ParticleSet with_topology(ParticleSet particles, const ParticleSet& topology);

}  // namespace oscar::geometry
