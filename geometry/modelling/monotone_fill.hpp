#pragma once

#include "stage/data/geometry.hpp"
#include "geometry/modelling/loops.hpp"

namespace oscar {

/// As `fill_polygon`, in n log n time, by a sweep that fills monotone parts as it finds them. Nothing where
/// loops that cross, touch or lie outside the first one have misled it.
std::optional<std::vector<Triangle>> fill_by_sweep(const std::vector<Loop>& loops);

}  // namespace oscar
