#pragma once

// For plain loops over rows of pixels, which the compiler is to turn into vector instructions.

#include <cstring>

#include "stage/image.hpp"

/// Has a function built for AVX2, as well as for any processor.
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define OSCAR_VECTOR_CLONES [[gnu::target_clones("avx2", "default")]]
#else
#define OSCAR_VECTOR_CLONES
#endif

namespace oscar::recorder {

/// A pixel as one word, with red in its lowest byte.
inline std::uint32_t pixel_at(const std::uint8_t* row, std::size_t column) {
    std::uint32_t pixel = 0;
    std::memcpy(&pixel, row + column * Image::channels, sizeof pixel);
    return pixel;
}

}  // namespace oscar::recorder
