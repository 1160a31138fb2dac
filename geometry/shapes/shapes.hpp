#pragma once

#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar {

/// Centred on the origin: "box" (x, y, z), "sphere" (radius), "cylinder" (radius, height along y, radius of
/// its hole), "capsule" (radius, height of its straight part) and "disc" (radius; it faces y). And "hull" (x,
/// y and z of each point).
/// An `arrow` has a vector and a radius. A `trail` has its first and last time, a radius, 1 if it tapers, and
/// then a time and a place for each sample. A `grid` has its spacing, a radius, and its lines each way along
/// x and z. More are in geometry/shapes/planned_shapes.hpp.
Geometry make_shape(const Operation& shape);

}  // namespace oscar
