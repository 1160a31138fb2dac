#pragma once

// Constructive solid geometry (CSG) on closed triangle meshes.

#include "geometry/modelling/facets.hpp"

namespace oscar::geometry {

enum class SetOperation : std::uint8_t { unite, intersect, subtract };

/// Winds each face of a closed surface to face outwards. Returns false if the surface is not closed.
bool face_outwards(Facets& facets);

/// The union, intersection or difference of closed surfaces that face outwards. Faces keep their normals and
/// colours. Coplanar faces, such as the ends of a drill as long as its plate is thick, are resolved exactly.
Facets combined(SetOperation operation, std::span<const Facets> solids);

}  // namespace oscar::geometry
