#pragma once

// For plain loops over rows of pixels, which the compiler is to turn into vector instructions. Highway has
// them compiled for each instruction set.

#include <cstring>

#include "stage/image.hpp"

namespace oscar::recorder {

/// A pixel as one word, with red in its lowest byte.
inline std::uint32_t pixel_at(const std::uint8_t* row, std::size_t column) {
    std::uint32_t pixel = 0;
    std::memcpy(&pixel, row + column * Image::channels, sizeof pixel);
    return pixel;
}

}  // namespace oscar::recorder
