#include "renderers/common/srgb_pixels.hpp"

#include <algorithm>
#include <array>

#include "stage/color/color.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::renderers {

glm::vec4 decode_pixel(const std::uint8_t* pixel) {
    if (pixel[3] == 0) return glm::vec4(0);
    const auto channel = [&](int i) {
        return linear_of(pixel[3] == 255 ? pixel[i]
                                         : std::min((pixel[i] * 255 + pixel[3] / 2) / pixel[3], 255));
    };
    return glm::vec4(channel(0), channel(1), channel(2), 1) * (static_cast<float>(pixel[3]) / 255);
}

void encode_pixel(std::uint8_t* pixel, const glm::vec4& linear) {
    static constexpr int steps = 1 << 14;
    static const auto encoded = [] {
        std::array<float, steps + 1> table{};
        for (int i = 0; i <= steps; ++i)
            table[i] = static_cast<float>(255 * linear_to_srgb(static_cast<double>(i) / steps));
        return table;
    }();
    const auto rounded = [](float number) {
        return static_cast<std::uint8_t>(static_cast<int>(2 * number + 1) / 2);
    };
    const float coverage = linear.a > 0 ? std::min(linear.a, 1.0F) : 0;
    for (int i = 0; i < 3; ++i) {
        const float straight = linear[i] > 0 && coverage > 0 ? std::min(linear[i] / coverage, 1.0F) : 0;
        pixel[i] = rounded(encoded[static_cast<int>(2 * straight * steps + 1) / 2] * coverage);
    }
    pixel[3] = rounded(255 * coverage);
}

}  // namespace oscar::renderers
