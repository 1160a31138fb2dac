#pragma once

// Gives a cap points inside its rim, so that it can show values that vary.

#include <functional>

#include "geometry/caps/caps.hpp"

namespace oscar::geometry {

/// Halves edges until `is_too_long` accepts none, or the cap has `max_points`. Triangles stay Delaunay.
void refine_cap(Cap& cap, const std::function<bool(std::uint32_t from, std::uint32_t to)>& is_too_long,
                std::size_t max_points);

}  // namespace oscar::geometry
