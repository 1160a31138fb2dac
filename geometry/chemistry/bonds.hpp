#pragma once

// Infers covalent bonds from the distances between atoms.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The atoms' known bonds, and those found by distance: up to `max_length` or, if that is 0, by their
/// elements' covalent radii. In a small periodic cell, a pair that is listed n times is bonded through its n
/// nearest images, and an atom may be paired with itself.
std::vector<Bond> find_bonds(const ParticleSet& atoms, double max_length);

/// The fields that `find_bonds` reads, besides `residue_fields`.
inline const std::vector<std::string> bond_fields{"element"};

}  // namespace oscar::geometry
