#pragma once

// Builds the cartoon (ribbon) representation of proteins and nucleic acids.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Ribbons for helices, arrows for sheets, tubes for the rest, and a rung for each base of a nucleic acid.
/// The atoms must have their secondary structure. Each residue has the colour of the atom that the cartoon
/// passes through.
TriangleMesh cartoon_of(const ParticleSet& atoms, double scale);

/// Gives a mesh the field that colours `atoms`, if one does. `sources` has an atom for each of its points.
void take_colors(TriangleMesh& mesh, const ParticleSet& atoms, const std::vector<std::uint32_t>& sources);

}  // namespace oscar::geometry
