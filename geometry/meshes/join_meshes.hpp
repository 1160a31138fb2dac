#pragma once

// Merges the parts and pieces of a solver's mesh, and welds their shared points.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The result has a categorical field `part` with the parts' names. Points with the same id are merged, and
/// so are coincident points of pieces with the same name. Where a part lacks a field, its values are NaN.
/// `kept` remembers the last join, so that parts which differ only in their values give the same points and
/// cells again.
CellMesh join_meshes(std::span<const CellMesh> parts, Cache* kept = nullptr);

/// Adds to `unread_fields`, unless the field is there already.
void add_unread_field(CellMesh& mesh, FieldInfo field);

inline constexpr const char* part_field = "part";

}  // namespace oscar::geometry
