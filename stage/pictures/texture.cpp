#include "stage/pictures/texture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "stage/color/color.hpp"

namespace oscar::inline stage {
namespace {

const std::array<float, 256> linear_channels = []() noexcept {
    std::array<float, 256> table{};
    for (std::size_t i = 0; i < table.size(); ++i)
        table[i] = static_cast<float>(srgb_to_linear(static_cast<double>(i) / 255));
    return table;
}();

glm::vec4 texel(const Image& image, int x, int y) {
    const std::uint8_t* pixel = image.pixel(x % image.size.width, y % image.size.height);
    return {linear_of(pixel[0]), linear_of(pixel[1]), linear_of(pixel[2]),
            static_cast<float>(pixel[3]) / 255};
}

glm::vec4 bilinear_texel(const Image& image, const Vec2f& uv) {
    const Vec2f size(image.size.width, image.size.height);
    const Vec2f at = glm::fract(Vec2f(uv.x, -uv.y)) * size + size - 0.5F;
    const glm::ivec2 first(at);
    const Vec2f fraction = at - Vec2f(first);
    const auto row = [&](int y) {
        return glm::mix(texel(image, first.x, y), texel(image, first.x + 1, y), fraction.x);
    };
    return glm::mix(row(first.y), row(first.y + 1), fraction.y);
}

Image halved(const Image& large) {
    Image small({(large.size.width + 1) / 2, (large.size.height + 1) / 2});
    for (int y = 0; y < small.size.height; ++y) {
        for (int x = 0; x < small.size.width; ++x) {
            const glm::vec4 mean =
                bilinear_texel(large, {(x + 0.5) / small.size.width, -(y + 0.5) / small.size.height});
            for (int channel = 0; channel < 3; ++channel) {
                const auto* const above = std::ranges::lower_bound(linear_channels, mean[channel] * 0.996F);
                small.pixel(x, y)[channel] = static_cast<std::uint8_t>(above - linear_channels.begin());
            }
            small.pixel(x, y)[3] = static_cast<std::uint8_t>(std::lround(255 * mean.a));
        }
    }
    return small;
}

}  // namespace

float linear_of(std::uint8_t channel) {
    return linear_channels[channel];
}

Texture::Texture(Image picture, bool uses_alpha) {
    for (std::size_t alpha = 3; alpha < picture.pixels.size(); alpha += Image::channels) {
        if (!uses_alpha) picture.pixels[alpha] = 255;
        has_transparency_ = has_transparency_ || picture.pixels[alpha] < 255;
    }
    levels_.push_back(std::move(picture));
    while (levels_.back().size != Size{1, 1}) levels_.push_back(halved(levels_.back()));
}

glm::vec4 Texture::at(const Vec2f& uv, float width) const {
    if (!std::isfinite(uv.x + uv.y + width)) return texel(levels_.back(), 0, 0);
    const float texels = width * std::sqrt(static_cast<float>(picture().size.width) *
                                           static_cast<float>(picture().size.height));
    const float level = std::min(std::log2(std::max(texels, 1.0F)), static_cast<float>(levels_.size() - 1));
    const auto finer = static_cast<std::size_t>(level);
    const glm::vec4 fine = bilinear_texel(levels_[finer], uv);
    const float fraction = level - static_cast<float>(finer);
    return fraction > 0 ? glm::mix(fine, bilinear_texel(levels_[finer + 1], uv), fraction) : fine;
}

}  // namespace oscar::inline stage
