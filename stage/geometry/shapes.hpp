#pragma once

#include "stage/geometry/geometry.hpp"
#include "stage/geometry/recipe.hpp"

namespace oscar {

/// Centred on the origin: "box" (x, y, z), "sphere" (radius), "cylinder" (radius, height along y, radius of
/// its hole), "capsule" (radius, height of its straight part) and "disc" (radius; it faces y). And "hull" (x,
/// y and z of each point).
Geometry make_shape(const Operation& shape);

}  // namespace oscar
