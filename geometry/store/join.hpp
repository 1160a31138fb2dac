#pragma once

// Merges the pieces of one step: meshes, or particles with different ids. Where a piece lacks a field, its
// values are NaN.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// `kept` is as for `join_meshes`.
Geometry join_parts(std::span<const Geometry> parts, Cache* kept = nullptr);

}  // namespace oscar::geometry
