#pragma once

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar {

/// Meshes, or particles with different ids, as one. Where a part lacks a field, its values are NaN.
Geometry join_parts(std::span<const Geometry> parts);

}  // namespace oscar
