#pragma once

// Assigns secondary structure (helix, sheet or coil) to the residues of proteins.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Judges one step alone. Helices and sheets are found by their hydrogen bonds, as Kabsch and Sander's DSSP
/// does, or by distances where a chain has only alpha carbons. Adds the field `structure`, with the
/// categories below, and `helix share` and `sheet share`: 1 where the rules hold, and 0.5 where they nearly
/// do.
ParticleSet with_structure_evidence(ParticleSet atoms);

/// Settles `structure` by the evidence of the steps around this one, itself among them, so that thermal
/// motion does not make it blink. The shares become 0 or 1, and a cartoon changes smoothly as they blend
/// between steps.
ParticleSet with_secondary_structure(ParticleSet atoms, std::span<const GeometryPtr> nearby_steps);

inline const std::vector<std::string> structure_kinds{"coil", "helix", "sheet", "nucleic", "other"};

}  // namespace oscar::geometry
