#pragma once

// How scalar, vector and tensor fields change when a mesh is mirrored across a coordinate plane.

#include "stage/data/geometry.hpp"
#include "stage/quantity.hpp"

namespace oscar::geometry {

/// The scalars that change sign in a mirror across an axis, such as `u_x` beside `u_y`.
std::vector<std::string> odd_scalars(const std::vector<FieldInfo>& fields, int axis);

/// Reflects fields across an axis. Vectors and tensors are recognised by width, and colours and
/// pseudo-vectors such as vorticity by name. Fields named in `odd` get a further change of sign.
std::vector<Field> reflected(const std::vector<Field>& fields, int axis, const std::vector<std::string>& odd);

/// Whether a quantity reflects with the opposite sign to a plain scalar or vector, as `U.x` and `vorticity`
/// do in a mirror across x.
bool is_odd_in_mirror(const std::vector<FieldInfo>& fields, const Quantity& quantity, int axis,
                      const std::vector<std::string>& odd);

}  // namespace oscar::geometry
