#pragma once

#include "stage/modelling/facets.hpp"

namespace oscar {

enum class SetOperation : std::uint8_t { either, both, only_first };

/// The union, intersection or difference of closed surfaces. Faces keep their normals and colours. Faces that
/// lie in each other, as the ends of a drill as long as its plate is thick, are settled exactly.
Facets combined(SetOperation operation, Facets first, Facets second);

}  // namespace oscar
