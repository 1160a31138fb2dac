#pragma once

// Quantises and dithers frames to one palette for a whole GIF, so that still areas do not shimmer.

#include <functional>
#include <span>
#include <vector>

#include "stage/image.hpp"

namespace oscar::recorder {

class GifPalette {
public:
    /// Builds the palette from `samples` frames, which `sample` returns by index.
    GifPalette(std::size_t samples, const std::function<Image(std::size_t)>& sample);

    /// The palette, as 0xAARRGGBB. The last entry is transparent.
    std::span<const std::uint32_t> colors() const { return colors_; }
    std::vector<std::uint8_t> indexed(const Image& image);

private:
    static constexpr std::uint8_t transparent_index = 255;

    std::uint8_t nearest(std::uint32_t rgb);

    std::vector<std::uint32_t> colors_;
    std::size_t used_ = 0;
    /// The palette index for each RGB value, or `transparent_index` until it is first looked up.
    std::vector<std::uint8_t> nearest_;
};

}  // namespace oscar::recorder
