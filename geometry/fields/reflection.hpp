#pragma once

#include "stage/data/geometry.hpp"
#include "stage/quantity.hpp"

namespace oscar {

/// The scalars that change sign in a mirror across an axis, such as `u_x` beside `u_y`.
std::vector<std::string> odd_scalars(const std::vector<FieldInfo>& fields, int axis);

/// The fields as they are in that mirror. Widths tell vectors and tensors, and names tell colours and
/// pseudo-vectors such as vorticity. Those in `odd` change sign besides.
std::vector<Field> reflected(const std::vector<Field>& fields, int axis, const std::vector<std::string>& odd);

/// Whether that mirror turns a quantity the other way than a plain number or vector, as one across x turns
/// `U.x` and `vorticity`.
bool is_odd_in_mirror(const std::vector<FieldInfo>& fields, const Quantity& quantity, int axis,
                      const std::vector<std::string>& odd);

}  // namespace oscar
