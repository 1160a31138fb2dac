#include "recorder/yuv.hpp"

#include "recorder/pixel_loops.hpp"

namespace oscar::recorder {
namespace {

constexpr int bits = 16;
constexpr double red_weight = 0.2126;
constexpr double blue_weight = 0.0722;

constexpr std::int32_t fixed(double levels) {
    return static_cast<std::int32_t>(levels / 255 * (1 << bits) + (levels < 0 ? -0.5 : 0.5));
}

std::uint8_t luma_of(std::uint32_t pixel) {
    return (fixed(219 * red_weight) * (pixel & 255U) +
            fixed(219 * (1 - red_weight - blue_weight)) * (pixel >> 8U & 255U) +
            fixed(219 * blue_weight) * (pixel >> 16U & 255U) + (33U << (bits - 1))) >>
           bits;
}

OSCAR_VECTOR_CLONES
void convert_two_rows(const std::uint8_t* __restrict pixels, std::size_t width,
                      std::uint8_t* __restrict upper, std::uint8_t* __restrict lower,
                      std::uint8_t* __restrict cb_row, std::uint8_t* __restrict cr_row) {
    for (std::size_t x = 0; x < width; ++x) {
        upper[x] = luma_of(pixel_at(pixels, x));
        lower[x] = luma_of(pixel_at(pixels, width + x));
    }
    for (std::size_t x = 0; x < width / 2; ++x) {
        const auto sum = [&](unsigned shift, std::uint32_t mask) {
            const auto part = [&](std::size_t column) { return pixel_at(pixels, column) >> shift & mask; };
            return part(2 * x) + part(2 * x + 1) + part(width + 2 * x) + part(width + 2 * x + 1);
        };
        // Differences from green, so that a grey has no colour at all.
        const std::uint32_t red_and_blue = sum(0, 0xFF00FF);
        const auto green = static_cast<std::int32_t>(sum(8, 0xFF));
        const std::int32_t red = static_cast<std::int32_t>(red_and_blue & 0xFFFFU) - green;
        const std::int32_t blue = static_cast<std::int32_t>(red_and_blue >> 16U) - green;
        constexpr std::int32_t middle = 257 << (bits + 1);
        cb_row[x] =
            (fixed(112) * blue - fixed(112 * red_weight / (1 - blue_weight)) * red + middle) >> (bits + 2);
        cr_row[x] =
            (fixed(112) * red - fixed(112 * blue_weight / (1 - red_weight)) * blue + middle) >> (bits + 2);
    }
}

}  // namespace

void convert_to_yuv420(const Image& picture, std::uint8_t* const* planes, const int* strides) {
    const auto row = [&](int plane, std::ptrdiff_t y) { return planes[plane] + y * strides[plane]; };
    for (int y = 0; y < picture.size.height; y += 2)
        convert_two_rows(picture.pixel(0, y), picture.size.width, row(0, y), row(0, y + 1), row(1, y / 2),
                         row(2, y / 2));
}

}  // namespace oscar::recorder
