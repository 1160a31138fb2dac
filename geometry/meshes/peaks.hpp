#pragma once

// Averaging cell values at the points flattens their peaks, so a level just below a peak would have no
// surface.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Like `on_points`, for a scalar. But where a peak or a pit passes a level that none of its cell's corners
/// would, they get the cell's own value.
Field on_points_with_peaks(const CellMesh& mesh, const Field& field, std::span<const double> levels);

}  // namespace oscar::geometry
