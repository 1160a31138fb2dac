#pragma once

#include "stage/geometry/geometry.hpp"

namespace oscar {

/// The fields as they are in a mirror across an axis. Widths tell vectors and tensors. Names tell their
/// separate components, colours, and pseudo-vectors such as vorticity. Those in `odd` change sign besides.
std::vector<Field> reflected(const std::vector<Field>& fields, int axis, const std::vector<std::string>& odd);

/// Whether that mirror turns a quantity the other way than a plain number or vector, as one across x turns
/// `U.x` and `vorticity`. The fields need no values.
bool is_odd_in_mirror(const std::vector<Field>& fields, const std::string& quantity, int axis,
                      const std::vector<std::string>& odd);

}  // namespace oscar
