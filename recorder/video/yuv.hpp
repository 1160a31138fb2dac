#pragma once

#include "recorder/video/ffmpeg.hpp"
#include "stage/image.hpp"

namespace oscar {

/// To BT.709 in the range of television, with one colour for four pixels. The sides must be even. It is several
/// times as fast as libswscale is when that rounds properly.
void convert_to_yuv420(const Image& picture, AVFrame& frame);

}  // namespace oscar
