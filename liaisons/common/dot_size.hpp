#pragma once

// The size at which a cloud of points is drawn unless a script says otherwise.

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace oscar::liaisons {

/// In pixels. Points that sample a surface across the picture about close its gaps at this size.
inline double default_dot_size(std::uint64_t count) {
    return std::clamp(850 / std::sqrt(static_cast<double>(std::max<std::uint64_t>(count, 1))), 2.5, 12.0);
}

}  // namespace oscar::liaisons
