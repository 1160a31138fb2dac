#pragma once

// Tells by their atoms what the residues are whose names no table knows: lipids, or parts of a protein.

#include "geometry/chemistry/residues.hpp"

namespace oscar::geometry {

/// Changes only residues of the kind `other`.
void classify_by_structure(const ParticleSet& atoms, std::vector<Residue>& residues);

}  // namespace oscar::geometry
