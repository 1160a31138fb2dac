#pragma once

#include "geometry/modelling/facets.hpp"

namespace oscar {

enum class SetOperation : std::uint8_t { either, both, only_first };

/// Turns each face of a closed surface so that it looks out. False if the surface is not closed.
bool face_outwards(Facets& facets);

/// The union, intersection or difference of closed surfaces that face outwards. Faces keep their normals and
/// colours. Faces that lie in each other, as the ends of a drill as long as its plate is thick, are settled
/// exactly.
Facets combined(SetOperation operation, std::span<const Facets> solids);

}  // namespace oscar
