#pragma once

// Merges the parts and pieces of a solver's mesh, and welds their shared points.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The result has a categorical field `part` with the parts' names. Points with the same id are merged, and
/// so are coincident points of pieces with the same name. Where a part lacks a field, its values are NaN.
CellMesh join_meshes(std::span<const CellMesh> parts);

inline constexpr const char* part_field = "part";

}  // namespace oscar::geometry
