#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

// Shapes that help to read a scene. See shapes.hpp for their numbers.

Geometry arrow_shape(const std::vector<double>& numbers);
Geometry trail_shape(const std::vector<double>& numbers);
Geometry grid_shape(const std::vector<double>& numbers);

}  // namespace oscar
