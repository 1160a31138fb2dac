#pragma once

// Blends molecules by turning them and their groups, since on straight paths their bonds would shrink.
//
// Each molecule is turned as a whole. If that leaves a bond short, the molecule is built anew along a tree of
// its bonds, with each atom's neighbours turned about it, and then its rings are closed.

#include <span>

#include "geometry/blending/matching.hpp"

namespace oscar::geometry {

/// A step, as the atoms of the base step find themselves in it.
struct Conformation {
    const ParticleSet* atoms;
    const Correspondence* matches;
    double weight;
};

struct MoleculeBlend {
    std::span<const Conformation> steps;  ///< In order of time.
    std::size_t base;                     ///< The step that numbers the atoms.
    std::span<const Bond> bonds;          ///< One whose length changes much is breaking, and does not count.
    bool holds_small_molecules = false;
};

/// Corrects `points`, which have gone straight. An atom that stays as in the base step gets a 1 in `held`,
/// which is left empty if there is none.
void turn_molecules(const MoleculeBlend& blend, std::span<Vec3f> points, std::vector<float>& held);

/// The pairs that keep their distance: bonds by the elements or up to `bond_length`, or else, among beads,
/// the near neighbours within a `mol` or a residue.
std::vector<Bond> bonds_to_keep(const ParticleSet& atoms, bool has_elements, double bond_length);

}  // namespace oscar::geometry
