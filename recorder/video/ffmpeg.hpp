#pragma once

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

namespace oscar::ffmpeg {

template <class T, void (*Free)(T**)>
struct Freeing {
    void operator()(T* object) const { Free(&object); }
};
template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, Freeing<T, Free>>;

inline void free_converter(SwsContext** converter) {
    sws_freeContext(*converter);
}

using Coder = Owned<AVCodecContext, avcodec_free_context>;
using Converter = Owned<SwsContext, free_converter>;
using Frame = Owned<AVFrame, av_frame_free>;
using Packet = Owned<AVPacket, av_packet_free>;

/// With the prefix, FFmpeg never takes a name for an address.
inline std::string url_of(const std::string& path) {
    return "file:" + path;
}

/// An error if the status is one: `what`, and then the reason.
inline void check(int status, const std::string& what, const std::string& path) {
    if (status >= 0) return;
    std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
    av_strerror(status, reason.data(), reason.size());
    throw Error(what + ": " + reason.data()).in_file(path);
}

/// What a picture may have, if it is in a file of so many bytes.
std::int64_t most_pixels_in(AVCodecID codec, std::uint64_t bytes);
/// Silences FFmpeg, and notes what `check_picture_size` needs.
void listen_for_picture_sizes();
/// After a failure on this thread: an error if a picture's size was the reason.
void check_picture_size();

/// Not multiplied by alpha, and empty if it cannot be done. `matrix` is an SWS_CS_ value.
Image as_rgba(const AVFrame& frame, Size size, int matrix, Converter& converter);

}  // namespace oscar::ffmpeg
