#include "recorder/yuv.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "recorder/pixel_loops.hpp"

#define HWY_TARGET_INCLUDE "recorder/yuv.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oscar::recorder::HWY_NAMESPACE {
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

/// The value a quarter of the way from `near` to `next`, times 128, by the cubic that libswscale uses.
constexpr std::int32_t cubic(std::int32_t before, std::int32_t near, std::int32_t next, std::int32_t after) {
    return 112 * near + 31 * next - 11 * before - 4 * after;
}

/// Gives the chroma of each pixel of a row, in sixteenths of a level from neutral. `rows` are those of its
/// plane in the order that `cubic` takes them. `column` is scratch space, for four more than `count`.
void interpolate_chroma(std::array<const std::uint8_t*, 4> rows, std::size_t count,
                        std::int32_t* __restrict column, std::int32_t* __restrict chroma) {
    for (std::size_t x = 0; x < count; ++x)
        column[x + 2] = cubic(rows[0][x], rows[1][x], rows[2][x], rows[3][x]) - 128 * 128;
    column[0] = column[1] = column[2];
    column[count + 3] = column[count + 2] = column[count + 1];
    for (std::size_t x = 0; x < count; ++x) {
        chroma[2 * x] = (cubic(column[x + 3], column[x + 2], column[x + 1], column[x]) + 512) >> 10;
        chroma[2 * x + 1] = (cubic(column[x + 1], column[x + 2], column[x + 3], column[x + 4]) + 512) >> 10;
    }
}

void convert_row_to_rgba(const std::uint8_t* __restrict luma, const std::int32_t* __restrict cb,
                         const std::int32_t* __restrict cr, std::size_t width, YuvMatrix matrix,
                         std::uint8_t* __restrict pixels) {
    for (std::size_t x = 0; x < width; ++x) {
        const std::int32_t grey = (luma[x] - matrix.black) * matrix.luma * 16 + (8 << bits);
        const auto level = [&](std::int32_t tint) -> std::uint32_t {
            return std::min(std::max((grey + tint) >> (bits + 4), 0), 255);
        };
        const std::uint32_t pixel = level(matrix.red_from_cr * cr[x]) |
                                    level(matrix.green_from_cb * cb[x] + matrix.green_from_cr * cr[x]) << 8U |
                                    level(matrix.blue_from_cb * cb[x]) << 16U | 255U << 24U;
        std::memcpy(pixels + x * Image::channels, &pixel, sizeof pixel);
    }
}

}  // namespace
}  // namespace oscar::recorder::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::recorder {

HWY_EXPORT(convert_two_rows);
HWY_EXPORT(interpolate_chroma);
HWY_EXPORT(convert_row_to_rgba);

Image convert_from_yuv420(Size size, const std::uint8_t* const* planes, const int* strides,
                          const YuvMatrix& matrix) {
    Image picture(size);
    std::vector<std::int32_t> column(size.width / 2 + 4);
    std::vector<std::int32_t> cb(size.width);
    std::vector<std::int32_t> cr(size.width);
    for (std::ptrdiff_t y = 0; y < size.height; ++y) {
        const auto interpolate = [&](int plane, std::vector<std::int32_t>& chroma) {
            const auto row = [&](std::ptrdiff_t towards) {
                const std::ptrdiff_t number = y / 2 + (y % 2 == 0 ? -towards : towards);
                return planes[plane] +
                       std::clamp<std::ptrdiff_t>(number, 0, size.height / 2 - 1) * strides[plane];
            };
            HWY_DYNAMIC_DISPATCH(interpolate_chroma)({row(-1), row(0), row(1), row(2)}, size.width / 2,
                                                     column.data(), chroma.data());
        };
        interpolate(1, cb);
        interpolate(2, cr);
        HWY_DYNAMIC_DISPATCH(convert_row_to_rgba)(planes[0] + y * strides[0], cb.data(), cr.data(),
                                                  size.width, matrix, picture.pixel(0, static_cast<int>(y)));
    }
    return picture;
}

void convert_to_yuv420(const Image& picture, std::uint8_t* const* planes, const int* strides) {
    const auto row = [&](int plane, std::ptrdiff_t y) { return planes[plane] + y * strides[plane]; };
    for (int y = 0; y < picture.size.height; y += 2)
        HWY_DYNAMIC_DISPATCH(convert_two_rows)(picture.pixel(0, y), picture.size.width, row(0, y),
                                               row(0, y + 1), row(1, y / 2), row(2, y / 2));
}

}  // namespace oscar::recorder
#endif
