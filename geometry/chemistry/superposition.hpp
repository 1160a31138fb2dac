#pragma once

// Finds the rotation that best lays one set of points on another.

#include "base/math.hpp"

namespace oscar::geometry {

/// The Kabsch algorithm. `covariance` is the sum of `glm::outerProduct(to, from)` over the pairs of points,
/// each taken from the middle of its own set.
Mat3 kabsch_rotation(const Mat3& covariance);

}  // namespace oscar::geometry
