#pragma once

// Cuts spheres and sticks. Those that the plane crosses become a mesh, and the others stay as they are.

#include "geometry/meshes/cut_plane.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The spheres and sticks that are wholly behind the plane, which is relative to their origin.
ParticleSet particles_behind(const ParticleSet& particles, const CutPlane& plane);
/// What is left of the others. Where the discs of spheres overlap, they meet in a straight line.
TriangleMesh cut_particles(const ParticleSet& particles, const CutPlane& plane, bool has_caps);
/// For lines and dots, which have no inside: those behind the plane, with lines shortened to end in it.
ParticleSet lines_behind(const ParticleSet& particles, const CutPlane& plane);

}  // namespace oscar::geometry
