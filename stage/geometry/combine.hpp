#pragma once

#include <span>

#include "stage/geometry/geometry.hpp"

namespace oscar {

/// The state `fraction` of the way from one step to the next. Particles are matched by id and take the short
/// way through periodic walls. Meshes blend only if their triangles are the same; otherwise, and for
/// particles without ids, the nearer step is shown.
Geometry blend_steps(const Geometry& from, const Geometry& to, double fraction);

/// The meshes as one. Where a part lacks a field, its values are NaN.
Geometry join_parts(std::span<const Geometry> parts);

}  // namespace oscar
