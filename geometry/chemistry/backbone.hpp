#pragma once

// Traces the backbones of proteins and nucleic acids, for cartoons and secondary structure.

#include "geometry/chemistry/residues.hpp"

namespace oscar {

/// One residue of a protein or a nucleic acid.
struct Link {
    Residue residue;
    std::uint32_t guide;  ///< The atom that a cartoon passes through.
};

using Strand = std::vector<Link>;

/// The unbroken stretches of polymer. A chain that crosses a periodic boundary is broken there.
std::vector<Strand> strands_of(const ParticleSet& atoms);

}  // namespace oscar
