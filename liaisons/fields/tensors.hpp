#pragma once

#include <functional>
#include <string>

#include "stage/geometry/geometry.hpp"

namespace oscar {

/// Takes one item of a field.
using Measure = std::function<double(const double* item)>;

/// A component or an invariant of a field with `width` components, such as `x`, `SXY` or `mises`, in any
/// letter case. An error that lists the others if it has no such part.
Measure measure_named(const std::string& name, std::size_t width);

/// Puts a symmetric tensor's components in the order xx yy zz xy yz xz, given names for them that end in such
/// letters or in digits, as S13 does. Any other field stays as it is.
Field in_usual_order(Field field, const std::vector<std::string>& names);
/// Adds the tensors of which there are separate fields, such as `stress_xx` and `stress_zx`.
void gather_tensors(std::vector<Field>& fields);

}  // namespace oscar
