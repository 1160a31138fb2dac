#pragma once

// Merges the pieces of one step: meshes, or particles with different ids. Where a piece lacks a field, its
// values are NaN.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

Geometry join_parts(std::span<const Geometry> parts);

}  // namespace oscar::geometry
