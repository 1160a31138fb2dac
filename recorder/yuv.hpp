#pragma once

// Fast conversion between RGBA and the YUV 4:2:0 of most videos.

#include "stage/image.hpp"

namespace oscar::recorder {

/// Converts to limited-range BT.709. The width and height must be even. This is several times as fast as
/// libswscale with accurate rounding.
void convert_to_yuv420(const Image& picture, std::uint8_t* const* planes, const int* strides);

/// What a level of each plane adds to a channel, in units of 1/65536 of its level.
struct YuvMatrix {
    std::int32_t black = 16;  ///< The luma that is black.
    std::int32_t luma;
    std::int32_t red_from_cr;
    std::int32_t blue_from_cb;
    std::int32_t green_from_cb;
    std::int32_t green_from_cr;
};

/// The other way, with cubic interpolation of the chroma. The width and height must be even.
Image convert_from_yuv420(Size size, const std::uint8_t* const* planes, const int* strides,
                          const YuvMatrix& matrix);

}  // namespace oscar::recorder
