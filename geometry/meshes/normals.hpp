#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// Shades a mesh smoothly, but keeps an edge sharp where its faces meet at more than `crease_degrees`.
Geometry with_normals(Geometry mesh, double crease_degrees);

}  // namespace oscar
