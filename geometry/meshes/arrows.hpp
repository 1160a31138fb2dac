#pragma once

// Builds arrow glyphs for a vector field.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A mesh of arrows, one from each point, as long as `vectors` there times `scale`. They carry the field
/// that is shown. An arrow that is short for its `radius` shrinks as a whole.
TriangleMesh arrows_of(const PointSet& geometry, const Field& vectors, double scale, float radius);

}  // namespace oscar::geometry
