#pragma once

// A picture of high dynamic range, as a panorama holds it.

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar::inline stage {

/// Linear light, top row first.
struct HdrImage {
    Size size{0, 0};
    std::vector<Vec3f> pixels;

    const Vec3f& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * size.width + x]; }
};

}  // namespace oscar::inline stage
