#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// The bonds that the atoms have, and those that their distances show: up to `longest` or, with 0, by their
/// elements' covalent radii.
std::vector<Bond> find_bonds(const ParticleSet& atoms, double longest);

/// The fields that it looks at, beside those of residues.
inline const std::vector<std::string> bond_fields{"element"};

}  // namespace oscar
