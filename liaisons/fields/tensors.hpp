#pragma once

#include <functional>
#include <string>

namespace oscar {

/// Takes one item of a field.
using Measure = std::function<double(const float* item)>;

/// A component or an invariant of a field with `width` components, such as `x`, `SXY` or `mises`, in any
/// letter case. An error that lists the others if it has no such part.
Measure measure_named(const std::string& name, std::size_t width);

}  // namespace oscar
