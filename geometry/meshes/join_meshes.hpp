#pragma once

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar {

/// One mesh, with a field of kinds `part` that tells their names. Points of one id become one, and so do
/// those that pieces of the same name have at the same place. Where a part lacks a field, that is NaN.
CellMesh join_meshes(std::span<const CellMesh> parts);

inline constexpr const char* part_field = "part";

}  // namespace oscar
