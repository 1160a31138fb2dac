#pragma once

// Assigns secondary structure (helix, sheet or coil) to the residues of proteins.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Adds the field `structure`, with the categories below. Helices and sheets are found by their hydrogen
/// bonds, as Kabsch and Sander's DSSP does, or by distances where a chain has only alpha carbons. The fields
/// `helix share` and `sheet share` say the same as 0 or 1, so that a cartoon changes smoothly between steps.
ParticleSet with_secondary_structure(ParticleSet atoms);

inline const std::vector<std::string> structure_kinds{"coil", "helix", "sheet", "nucleic", "other"};

}  // namespace oscar::geometry
