#pragma once

// Triangulates large polygons with holes by a plane sweep.

#include "geometry/modelling/loops.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Like `fill_polygon`, in n log n time: the sweep fills monotone parts as it finds them. Returns nothing if
/// it fails on loops that cross, touch or lie outside the first.
std::optional<std::vector<Triangle>> fill_by_sweep(const std::vector<Loop>& loops);

}  // namespace oscar::geometry
