#include "recorder/pixels.hpp"

#include <algorithm>
#include <cstring>

namespace oscar::recorder {
namespace {

std::uint8_t scaled(unsigned byte, unsigned by) {
    return static_cast<std::uint8_t>((byte * by + 127) / 255);
}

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

void composite_over(Image& below, const Image& above, glm::ivec2 corner) {
    for (int y = std::max(-corner.y, 0); y < std::min(above.size.height, below.size.height - corner.y); ++y) {
        for (int x = std::max(-corner.x, 0); x < std::min(above.size.width, below.size.width - corner.x);
             ++x) {
            const std::uint8_t* from = above.pixel(x, y);
            std::uint8_t* to = below.pixel(corner.x + x, corner.y + y);
            if (from[3] == 255) std::memcpy(to, from, Image::channels);
            for (int c = 0; c < 4 && from[3] != 255 && from[3] != 0; ++c)
                to[c] = from[c] + scaled(to[c], 255U - from[3]);
        }
    }
}

void blend_layer(Image& below, const Image& above, const Layer& layer) {
    constexpr double soft_edge = 0.01;
    const bool is_vertical = layer.wipe_from >= Side::top;
    std::vector<unsigned> weights(is_vertical ? below.size.height : below.size.width);
    for (std::size_t i = 0; i < weights.size(); ++i) {
        const double position = (static_cast<double>(i) + 0.5) / static_cast<double>(weights.size());
        const double along =
            layer.wipe_from == Side::left || layer.wipe_from == Side::top ? position : 1 - position;
        weights[i] =
            std::lround(255 * layer.opacity *
                        std::clamp((layer.wipe_fraction * (1 + soft_edge) - along) / soft_edge, 0.0, 1.0));
    }
    for (int y = 0; y < below.size.height; ++y) {
        for (int x = 0; x < below.size.width; ++x) {
            const unsigned weight = weights[is_vertical ? y : x];
            const std::uint8_t* from = above.pixel(x, y);
            std::uint8_t* to = below.pixel(x, y);
            const unsigned rest = 255 - (layer.is_inset ? scaled(from[3], weight) : weight);
            for (int c = 0; c < 4; ++c)
                to[c] =
                    static_cast<std::uint8_t>(std::min((from[c] * weight + to[c] * rest + 127) / 255, 255U));
        }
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
