#pragma once

// Traces the backbones of proteins and nucleic acids, for cartoons and secondary structure.

#include "geometry/chemistry/residues.hpp"

namespace oscar::geometry {

/// One residue of a protein or a nucleic acid.
struct BackboneResidue {
    Residue residue;
    std::uint32_t guide;  ///< The atom that a cartoon passes through.
};

using BackboneSegment = std::vector<BackboneResidue>;

/// The unbroken stretches of polymer. A chain that crosses a periodic boundary is broken there.
std::vector<BackboneSegment> backbone_segments_of(const ParticleSet& atoms);

}  // namespace oscar::geometry
