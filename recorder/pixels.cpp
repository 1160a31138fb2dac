#include "recorder/pixels.hpp"

#include <algorithm>
#include <cstring>

#include "recorder/pixel_loops.hpp"

#define HWY_TARGET_INCLUDE "recorder/pixels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace oscar::recorder::HWY_NAMESPACE {
namespace {

// A pixel is worked on as two pairs of channels, each in a word with room for their products.
constexpr std::uint32_t pair_mask = 0x00FF00FF;

/// Weighs two pixels by numbers out of 255, and adds them.
[[gnu::always_inline]] inline std::uint32_t weighted_sum(std::uint32_t one, std::uint32_t weight,
                                                         std::uint32_t other, std::uint32_t other_weight) {
    const auto pair_at = [&](unsigned shift) {
        const auto scaled = [&](std::uint32_t pixel, std::uint32_t by) {
            const std::uint32_t product = (pixel >> shift & pair_mask) * by + 0x00800080;
            return (product + (product >> 8U & pair_mask)) >> 8U & pair_mask;
        };
        const std::uint32_t sum = scaled(one, weight) + scaled(other, other_weight);
        return (sum | (sum >> 8U & pair_mask) * 255) & pair_mask;
    };
    return pair_at(0) | pair_at(8) << 8U;
}

void composite_row(std::uint8_t* __restrict below, const std::uint8_t* __restrict above, std::size_t width,
                   std::uint32_t weight) {
    std::uint32_t all = ~0U;
    std::uint32_t any = 0;
    for (std::size_t x = 0; x < width; ++x) {
        all &= pixel_at(above, x);
        any |= pixel_at(above, x);
    }
    if (any >> 24U == 0) return;
    if (all >> 24U == 255 && weight == 255) {
        std::memcpy(below, above, width * Image::channels);
        return;
    }
    for (std::size_t x = 0; x < width; ++x) {
        const std::uint32_t top = pixel_at(above, x);
        const std::uint32_t alpha = ((top >> 24U) * weight + 128) * 257 >> 16U;
        const std::uint32_t pixel = weighted_sum(top, weight, pixel_at(below, x), 255 - alpha);
        std::memcpy(below + x * Image::channels, &pixel, sizeof pixel);
    }
}

void mix_row(std::uint8_t* __restrict row, const std::uint8_t* __restrict incoming, std::size_t width,
             const std::uint32_t* __restrict weights) {
    for (std::size_t x = 0; x < width; ++x) {
        const std::uint32_t pixel =
            weighted_sum(pixel_at(incoming, x), weights[x], pixel_at(row, x), 255 - weights[x]);
        std::memcpy(row + x * Image::channels, &pixel, sizeof pixel);
    }
}

}  // namespace
}  // namespace oscar::recorder::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace oscar::recorder {

HWY_EXPORT(composite_row);
HWY_EXPORT(mix_row);

namespace {

/// Box-filters each row down to `width`, and transposes the result.
Image shrink_and_transpose(const Image& image, int width) {
    Image transposed({image.size.height, width});
    const double step = static_cast<double>(image.size.width) / width;
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < width; ++x) {
            glm::dvec4 sum(0);
            for (auto from = static_cast<int>(x * step); from < (x + 1) * step && from < image.size.width;
                 ++from) {
                const std::uint8_t* pixel = image.pixel(from, y);
                sum += glm::dvec4(pixel[0], pixel[1], pixel[2], pixel[3]) *
                       (std::min<double>(from + 1, (x + 1) * step) - std::max<double>(from, x * step));
            }
            for (int c = 0; c < 4; ++c)
                transposed.pixel(y, x)[c] = static_cast<std::uint8_t>(std::lround(sum[c] / step));
        }
    }
    return transposed;
}

}  // namespace

Image filled(Size size, const std::vector<Color>& colors) {
    Image image(size);
    for (int y = 0; y < size.height && !colors.empty(); ++y) {
        const glm::u8vec4 color(gradient_at(colors, (y + 0.5) / size.height).rgb * 255.0 + 0.5, 255);
        for (int x = 0; x < size.width; ++x) std::memcpy(image.pixel(x, y), &color, Image::channels);
    }
    return image;
}

void composite_over(Image& below, const Image& above, glm::ivec2 corner, double opacity) {
    const glm::ivec2 first = glm::max(-corner, 0);
    const int width = std::min(above.size.width, below.size.width - corner.x) - first.x;
    const std::uint32_t weight = std::lround(255 * opacity);
    for (int y = first.y; y < std::min(above.size.height, below.size.height - corner.y) && width > 0; ++y)
        HWY_DYNAMIC_DISPATCH(composite_row)(below.pixel(corner.x + first.x, corner.y + y),
                                            above.pixel(first.x, y), width, weight);
}

void mix_in(Image& picture, const Image& incoming, const Layer& layer, double strength) {
    constexpr double soft_edge = 0.01;
    const auto weight_at = [&](int pixel, int pixels) -> std::uint32_t {
        const double position = (pixel + 0.5) / pixels;
        const double along =
            layer.wipe_from == Side::left || layer.wipe_from == Side::top ? position : 1 - position;
        return std::lround(255 * strength * layer.dissolve_fraction *
                           std::clamp((layer.wipe_fraction * (1 + soft_edge) - along) / soft_edge, 0.0, 1.0));
    };
    const auto [width, height] = picture.size;
    std::vector<std::uint32_t> weights(width);
    for (int x = 0; x < width; ++x) weights[x] = weight_at(x, width);
    for (int y = 0; y < height; ++y) {
        if (layer.wipe_from >= Side::top) std::ranges::fill(weights, weight_at(y, height));
        HWY_DYNAMIC_DISPATCH(mix_row)(picture.pixel(0, y), incoming.pixel(0, y), width, weights.data());
    }
}

Image scaled_down(const Image& image, Size size) {
    return shrink_and_transpose(shrink_and_transpose(image, size.width), size.height);
}

Image with_straight_alpha(Image image) {
    for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels) {
        const unsigned alpha = image.pixels[at + 3];
        for (std::size_t c = at; c < at + 3 && alpha != 0 && alpha != 255; ++c)
            image.pixels[c] =
                static_cast<std::uint8_t>(std::min((image.pixels[c] * 255U + alpha / 2) / alpha, 255U));
    }
    return image;
}

Image on_white(Image image) {
    for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels) {
        const int clear = 255 - image.pixels[at + 3];
        for (std::size_t c = at; c < at + 4; ++c)
            image.pixels[c] = static_cast<std::uint8_t>(std::min(image.pixels[c] + clear, 255));
    }
    return image;
}

}  // namespace oscar::recorder
#endif
