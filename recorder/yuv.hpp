#pragma once

// Fast conversion from RGBA to the YUV 4:2:0 that video encoders take.

#include "stage/image.hpp"

namespace oscar::recorder {

/// Converts to limited-range BT.709. The width and height must be even. This is several times as fast as
/// libswscale with accurate rounding.
void convert_to_yuv420(const Image& picture, std::uint8_t* const* planes, const int* strides);

}  // namespace oscar::recorder
