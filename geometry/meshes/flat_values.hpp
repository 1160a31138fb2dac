#pragma once

// Draws values on points that must not be interpolated, such as categories.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Moves the first field from the points to the triangles. Each triangle whose corners differ is cut up, so
/// that every place has the value of its nearest corner.
TriangleMesh with_flat_values(TriangleMesh mesh);

}  // namespace oscar::geometry
