#pragma once

// Smoothstep over 0 to 1, for a scalar or a SIMD packet.

#include <algorithm>

namespace oscar {

template <class T>
T eased(const T& share) {
    using std::max, std::min;
    const T inside = min(max(share, T(0)), T(1));
    return inside * inside * (3 - 2 * inside);
}

}  // namespace oscar
