#pragma once

#include <algorithm>

namespace oscar {

/// Rises smoothly from 0 to 1 as `share` does, for one number or for a packet of them.
template <class T>
T eased(const T& share) {
    using std::max, std::min;
    const T inside = min(max(share, T(0)), T(1));
    return inside * inside * (3 - 2 * inside);
}

}  // namespace oscar
