#include "recorder/video/ffmpeg.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
}

#include <fmt/core.h>

#include <algorithm>
#include <cstdarg>
#include <utility>

#include "recorder/yuv.hpp"

namespace oscar::recorder::ffmpeg {
namespace {

/// Just below the size at which FFmpeg's byte counts overflow.
constexpr std::uint64_t max_pixels = 260'000'000;

thread_local std::array<unsigned, 2> refused_size{};

/// Only FFmpeg's log distinguishes a picture that is too large from a damaged one.
void record_refused_size(void* /*source*/, int /*level*/, const char* format, va_list values) {
    if (std::string_view(format).starts_with("Picture size %ux%u"))
        refused_size = {va_arg(values, unsigned), va_arg(values, unsigned)};
}

/// Untagged colour is assumed to have the video range, 16 to 235, and untagged grey the full range.
bool has_full_range(const AVFrame& frame) {
    const AVPixFmtDescriptor* format = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
    if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) return frame.color_range == AVCOL_RANGE_JPEG;
    return format->nb_components < 3 || std::string_view(format->name).starts_with("yuvj");
}

/// libswscale's `weights` are for the video range.
YuvMatrix yuv_matrix_of(const int* weights, bool is_full_range) {
    const auto chroma = [&](int i) { return is_full_range ? weights[i] * 224 / 255 : weights[i]; };
    return {is_full_range ? 0 : 16,
            is_full_range ? 65536 : 65536 * 255 / 219,
            chroma(0),
            chroma(1),
            -chroma(2),
            -chroma(3)};
}

}  // namespace

std::int64_t max_pixels_in(AVCodecID codec, std::uint64_t bytes) {
    constexpr std::uint64_t pixels_per_byte = 8UL * 1032;  // one bit per pixel, at deflate's best ratio
    constexpr std::uint64_t padding = 1 << 22;             // decoders pad their rows
    const bool is_bounded =
        codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_TARGA;
    return static_cast<std::int64_t>(is_bounded ? std::min(bytes * pixels_per_byte + padding, max_pixels)
                                                : max_pixels);
}

void install_log_hook() {
    av_log_set_callback(record_refused_size);
    refused_size = {};
}

void check_picture_size() {
    const auto [width, height] = std::exchange(refused_size, {});
    if (std::uint64_t{width} * height <= max_pixels) return;
    throw Error(
        fmt::format("this picture is {} by {} pixels, and at most 260 million can be read", width, height))
        .hint("scale it down");
}

Image as_rgba(const AVFrame& frame, Size size, int matrix, Converter& converter) {
    const int* weights = sws_getCoefficients(matrix);
    if ((frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P) &&
        size == Size{frame.width, frame.height} && size.width % 2 == 0 && size.height % 2 == 0)
        return convert_from_yuv420(size, frame.data, frame.linesize,
                                   yuv_matrix_of(weights, has_full_range(frame)));
    converter.reset(sws_getCachedContext(
        converter.release(), frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), size.width,
        size.height, AV_PIX_FMT_RGBA, SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_BITEXACT,
        nullptr, nullptr, nullptr));
    if (!converter) return {};
    sws_setColorspaceDetails(converter.get(), weights, has_full_range(frame) ? 1 : 0, weights, 1, 0, 1 << 16,
                             1 << 16);
    Image image({size.width, size.height + 16});  // sws_scale may write beyond the last row
    const std::array<std::uint8_t*, 4> planes{image.pixels.data()};
    const std::array<int, 4> strides{static_cast<int>(image.row_bytes())};
    if (sws_scale(converter.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
                  strides.data()) < 0)
        return {};
    image.size = size;
    image.pixels.resize(image.row_bytes() * size.height);
    return image;
}

}  // namespace oscar::recorder::ffmpeg
