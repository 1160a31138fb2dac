#pragma once

// Repositions atoms for display: unwraps them, makes molecules whole, and centres or superposes a group.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

using AtomIndices = std::vector<std::uint32_t>;

/// Applies the image flags in the field `image`. The cell is then no longer periodic.
ParticleSet unwrapped(ParticleSet atoms);

/// Brings the atoms of each molecule together, and its middle into the box. A molecule is what bonds, a
/// residue, a backbone or the field `mol` hold together.
ParticleSet with_whole_molecules(ParticleSet atoms);

/// The group's mean position. A compact group that straddles a periodic boundary is averaged across it.
Vec3 centre_of(const ParticleSet& atoms, const AtomIndices& indices, const std::vector<float>& weights = {});

/// Moves the box so that the group is in its middle, and all molecules into it.
ParticleSet gathered_around(ParticleSet atoms, const AtomIndices& group);

/// Applies a rigid transform to the atoms and their box. Vector fields are rotated too.
ParticleSet moved(ParticleSet atoms, const Mat3& rotation, const Vec3& shift);

/// Superposes the atoms of `group` on `targets`, one for each, by least squares. All atoms move with them.
ParticleSet superposed(ParticleSet atoms, const AtomIndices& group, const std::vector<Vec3>& targets);

}  // namespace oscar::geometry
