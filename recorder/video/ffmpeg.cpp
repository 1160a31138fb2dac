#include "recorder/video/ffmpeg.hpp"

namespace oscar::ffmpeg {

Image as_rgba(const AVFrame& frame, Size size, int matrix, Converter& converter) {
    converter.reset(sws_getCachedContext(
        converter.release(), frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), size.width,
        size.height, AV_PIX_FMT_RGBA, SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_BITEXACT,
        nullptr, nullptr, nullptr));
    if (!converter) return {};
    const int* weights = sws_getCoefficients(matrix);
    sws_setColorspaceDetails(converter.get(), weights, frame.color_range == AVCOL_RANGE_JPEG ? 1 : 0, weights,
                             1, 0, 1 << 16, 1 << 16);
    Image image({size.width, size.height + 16});  // it may write a little beyond the last row
    const std::array<std::uint8_t*, 4> planes{image.pixels.data()};
    const std::array<int, 4> strides{static_cast<int>(image.row_bytes())};
    if (sws_scale(converter.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                  strides.data()) < 0)
        return {};
    image.size = size;
    image.pixels.resize(image.row_bytes() * size.height);
    return image;
}

}  // namespace oscar::ffmpeg
