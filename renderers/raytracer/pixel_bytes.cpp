#include "renderers/raytracer/pixel_bytes.hpp"

#include <cstring>

#include "stage/color/color.hpp"

namespace oscar::renderers {

Packet<std::uint32_t> pixel_bytes(const Vectors& linear) {
    static constexpr int steps = 1 << 14;
    static const auto encoded = [] {
        std::array<std::uint8_t, steps + 1> table{};
        for (int i = 0; i <= steps; ++i)
            table[i] =
                static_cast<std::uint8_t>(std::lround(255 * linear_to_srgb(static_cast<double>(i) / steps)));
        return table;
    }();
    const auto byte_of = [](const Floats& channel) {
        const Packet<std::uint32_t> step = from_lanes(truncated(clamped(channel, 0, 1) * steps + 0.5F));
        return Ints([&](int lane) -> int { return encoded[step[lane]]; });
    };
    constexpr int opaque = -(1 << 24);
    return from_lanes(byte_of(linear.x) | byte_of(linear.y) << 8 | byte_of(linear.z) << 16 | opaque);
}

Packet<std::uint32_t> pixel_bytes(const Vectors& linear, const Floats& coverage) {
    Packet<std::uint32_t> pixels = pixel_bytes(linear * (1 / max(coverage, Floats(1e-6F))));
    for (int lane = 0; lane < packet_size; ++lane) {
        glm::u8vec4 bytes;
        std::memcpy(&bytes.r, &pixels[lane], sizeof bytes);
        bytes = glm::vec4(bytes) * std::min<float>(coverage[lane], 1) + 0.5F;
        std::memcpy(&pixels[lane], &bytes.r, sizeof bytes);
    }
    return pixels;
}

}  // namespace oscar::renderers
