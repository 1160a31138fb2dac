#pragma once

#include "stage/geometry/geometry.hpp"
#include "stage/geometry/recipe.hpp"

namespace oscar {

/// Centred on the origin: "box" (x, y, z), "sphere" (radius), "cylinder" (radius, height along y), and
/// "disc" (radius; it faces y).
Geometry make_shape(const Operation& shape);

}  // namespace oscar
