#pragma once

// Finds the particles within a distance of some others, across periodic boundaries too. It takes about as
// long whatever that distance is.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// For each particle, 1 if it is that near to one of `members`, and otherwise 0.
std::vector<char> vicinity_of(const ParticleSet& particles, std::span<const std::uint32_t> members,
                              double distance);

}  // namespace oscar::geometry
