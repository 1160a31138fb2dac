#pragma once

// The size of a picture, and the 8-bit image that renderers produce and encoders consume.

#include <cstdint>
#include <vector>

namespace oscar::inline stage {

struct Size {
    static constexpr int max_side = 16384;

    int width = 1280;
    int height = 720;

    double aspect() const { return static_cast<double>(width) / height; }
    bool operator==(const Size&) const = default;
    void fields(auto& visit) { visit(width, height); }
};

/// sRGB, four bytes a pixel (red, green, blue, alpha), top row first. The colours are multiplied by alpha.
struct Image {
    static constexpr std::size_t channels = 4;

    Image() = default;
    explicit Image(Size of_size) : size(of_size), pixels(channels * size.width * size.height) {}

    std::size_t row_bytes() const { return channels * size.width; }
    std::uint8_t* pixel(int x, int y) { return &pixels[y * row_bytes() + x * channels]; }
    const std::uint8_t* pixel(int x, int y) const { return &pixels[y * row_bytes() + x * channels]; }
    bool operator==(const Image&) const = default;

    Size size{0, 0};
    std::vector<std::uint8_t> pixels;
};

}  // namespace oscar::inline stage
