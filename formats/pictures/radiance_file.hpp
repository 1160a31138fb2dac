#pragma once

#include <string_view>
#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

namespace oscar {

/// Linear light, top row first.
struct LightImage {
    Size size{0, 0};
    std::vector<Vec3f> pixels;

    const Vec3f& at(int x, int y) const { return pixels[static_cast<std::size_t>(y) * size.width + x]; }
};

bool is_radiance_file(std::string_view bytes);
/// A .hdr file. An error if it is damaged.
LightImage read_radiance_file(std::string_view bytes);

}  // namespace oscar
