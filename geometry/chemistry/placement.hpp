#pragma once

#include "stage/data/geometry.hpp"

// Moving atoms by whole boxes, or all of them together, to where they are best seen.

namespace oscar {

using Places = std::vector<std::uint32_t>;

/// Applies the field `image`. The walls then wrap no more.
ParticleSet unwrapped(ParticleSet atoms);

/// Brings the atoms of each molecule together, and its middle into the box. A molecule is what bonds, a
/// residue, a backbone or the field `mol` hold together.
ParticleSet with_whole_molecules(ParticleSet atoms);

/// The mean position. That of a compact group which straddles a periodic wall is taken across the wall.
Vec3 centre_of(const ParticleSet& atoms, const Places& places, const std::vector<float>& weights = {});

/// Moves the box so that the group is in its middle, and all molecules into it.
ParticleSet gathered_around(ParticleSet atoms, const Places& group);

/// Moves the atoms and their box as one. Vectors turn too.
ParticleSet moved(ParticleSet atoms, const Mat3& rotation, const Vec3& shift);

/// Turned and shifted so that `group` lies as near as it can to `targets`, of which there are as many.
ParticleSet fitted(ParticleSet atoms, const Places& group, const std::vector<Vec3>& targets);

}  // namespace oscar
