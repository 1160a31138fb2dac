#pragma once

// Builds the molecular surface of a set of atoms, as a triangle mesh.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The solvent-excluded surface: what a ball of radius `probe` touches as it rolls over the atoms' spheres.
/// It is found on a grid of `spacing` near the atoms, or a coarser one if that would be too large.
TriangleMesh molecular_surface(const ParticleSet& atoms, float probe, float spacing);

}  // namespace oscar::geometry
