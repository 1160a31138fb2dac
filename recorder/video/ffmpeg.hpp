#pragma once

// Owning pointers, error checks and pixel conversion for FFmpeg's C interface.

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
}

#include <array>
#include <memory>

#include "base/error.hpp"
#include "stage/image.hpp"

namespace oscar::recorder::ffmpeg {

template <class T, void (*Free)(T**)>
struct Deleter {
    void operator()(T* object) const { Free(&object); }
};
template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, Deleter<T, Free>>;

inline void free_converter(SwsContext** converter) {
    sws_freeContext(*converter);
}

using CodecContext = Owned<AVCodecContext, avcodec_free_context>;
using Converter = Owned<SwsContext, free_converter>;
using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;

/// The prefix stops FFmpeg from taking a file name for a network address.
inline std::string url_of(const std::string& path) {
    return "file:" + path;
}

/// Throws if `status` is negative. The message is `what`, followed by FFmpeg's reason.
inline void check(int status, const std::string& what, const std::string& path) {
    if (status >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
    av_strerror(status, reason.data(), reason.size());
    throw Error(what + ": " + reason.data()).in_file(path);
}

/// The most pixels that a picture in a file of this many bytes is allowed to have.
std::int64_t max_pixels_in(AVCodecID codec, std::uint64_t bytes);
/// Silences FFmpeg's log, and records the refused sizes that `check_picture_size` reports.
void install_log_hook();
/// Call after a failure on this thread. Throws if the cause was a picture that is too large.
void check_picture_size();

/// Converts a frame to RGBA with straight alpha; empty on failure. `matrix` is an SWS_CS_ value.
Image as_rgba(const AVFrame& frame, Size size, int matrix, Converter& converter);

}  // namespace oscar::recorder::ffmpeg
