#pragma once

#include "stage/image.hpp"

namespace oscar {

/// To BT.709 in the range of television, with one colour for four pixels. The sides must be even. It is
/// several times as fast as libswscale is when that rounds properly.
void convert_to_yuv420(const Image& picture, std::uint8_t* const* planes, const int* strides);

}  // namespace oscar
