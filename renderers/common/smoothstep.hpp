#pragma once

// Smoothstep over 0 to 1, for a scalar or a SIMD packet.

#include <algorithm>

namespace oscar::renderers {

template <class T>
T smoothstep01(const T& fraction) {
    using std::max, std::min;
    const T inside = min(max(fraction, T(0)), T(1));
    return inside * inside * (3 - 2 * inside);
}

}  // namespace oscar::renderers
