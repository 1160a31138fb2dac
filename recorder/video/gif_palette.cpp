#include "recorder/video/gif_palette.hpp"

#include <libimagequant.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"

namespace oscar::recorder {
namespace {

template <class T, void (*Destroy)(T*)>
using LiqPtr = std::unique_ptr<T, decltype([](T* object) { Destroy(object); })>;

int channel(std::uint32_t color, unsigned index) {
    return static_cast<int>(color >> (16 - 8 * index) & 0xFFU);
}

}  // namespace

GifPalette::GifPalette(std::size_t samples, const std::function<Image(std::size_t)>& sample)
    : colors_(256, 0xFF000000U), nearest_(1U << 24U, transparent_index) {
    const LiqPtr<liq_attr, liq_attr_destroy> settings(liq_attr_create());
    liq_set_max_colors(settings.get(), transparent_index);
    const LiqPtr<liq_histogram, liq_histogram_destroy> histogram(liq_histogram_create(settings.get()));
    for (std::size_t i = 0; i < samples; ++i) {
        Image image = sample(i);
        for (std::size_t at = 3; at < image.pixels.size(); at += Image::channels) image.pixels[at] = 255;
        const LiqPtr<liq_image, liq_image_destroy> wrapped(liq_image_create_rgba(
            settings.get(), image.pixels.data(), image.size.width, image.size.height, 0));
        liq_histogram_add_image(histogram.get(), settings.get(), wrapped.get());
    }
    liq_result* result = nullptr;
    if (liq_histogram_quantize(histogram.get(), settings.get(), &result) != LIQ_OK)
        throw Error("cannot choose the colours of a GIF");
    const LiqPtr<liq_result, liq_result_destroy> result_owner(result);
    const liq_palette& palette = *liq_get_palette(result);
    for (; used_ < palette.count; ++used_) {
        const liq_color& color = palette.entries[used_];
        colors_[used_] |= static_cast<std::uint32_t>(color.r << 16U | color.g << 8U | color.b);
    }
    colors_[transparent_index] = 0;
}

std::uint8_t GifPalette::nearest(std::uint32_t rgb) {
    const auto distance = [rgb](std::uint32_t color) {
        const auto squared = [&](unsigned index) {
            return (channel(color, index) - channel(rgb, index)) *
                   (channel(color, index) - channel(rgb, index));
        };
        return 3 * squared(0) + 4 * squared(1) + 2 * squared(2);
    };
    if (nearest_[rgb] == transparent_index)
        nearest_[rgb] = static_cast<std::uint8_t>(
            std::ranges::min_element(colors().first(used_), {}, distance) - colors().begin());
    return nearest_[rgb];
}

std::vector<std::uint8_t> GifPalette::indexed(const Image& image) {
    // Ordered dithering is fixed to the picture, so it does not shimmer. It pushes a colour away from its
    // nearest palette entry, so a colour that is in the palette stays flat.
    constexpr std::array<int, 16> pattern{0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5};
    std::vector<std::uint8_t> indexes;
    indexes.reserve(image.pixels.size() / Image::channels);
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < image.size.width; ++x) {
            const std::uint8_t* pixel = image.pixel(x, y);
            const std::uint32_t first = colors_[nearest(pixel[0] << 16U | pixel[1] << 8U | pixel[2])];
            std::uint32_t pushed = 0;
            for (unsigned c = 0; c < 3; ++c)
                pushed = pushed << 8U |
                         static_cast<std::uint32_t>(std::clamp(
                             pixel[c] + (pixel[c] - channel(first, c)) * pattern.at(y % 4 * 4 + x % 4) / 8, 0,
                             255));
            indexes.push_back(pixel[3] < 128 ? transparent_index : nearest(pushed));
        }
    }
    return indexes;
}

}  // namespace oscar::recorder
