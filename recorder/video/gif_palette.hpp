#pragma once

#include <functional>
#include <span>
#include <vector>

#include "stage/image.hpp"

namespace oscar {

/// One set of colours for a whole film, so that what stands still does not shimmer.
class GifPalette {
public:
    /// `sample` gives so many of the film's frames, one at a time.
    GifPalette(std::size_t samples, const std::function<Image(std::size_t)>& sample);

    /// As 0xAARRGGBB. The last is clear.
    std::span<const std::uint32_t> colors() const { return colors_; }
    std::vector<std::uint8_t> indexed(const Image& image);

private:
    static constexpr std::uint8_t clear = 255;

    std::uint8_t nearest(std::uint32_t rgb);

    std::vector<std::uint32_t> colors_;
    std::size_t used_ = 0;
    std::vector<std::uint8_t> nearest_;  ///< For each colour, or `clear` until it is needed.
};

}  // namespace oscar
