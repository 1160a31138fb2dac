#include "recorder/mp4_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/atomic_file.hpp"
#include "base/file.hpp"

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>
#include "base/late_library.hpp"
}

namespace oscar {
namespace {

template <class T, void (*Free)(T**)>
using Owned = std::unique_ptr<T, decltype([](T* object) { Free(&object); })>;

void free_container(AVFormatContext** container) {
    avio_closep(&(*container)->pb);
    avformat_free_context(*container);
}

void free_converter(SwsContext** converter) {
    sws_freeContext(*converter);
}

/// 29.97 and its kin stand for television's rates of n x 1000/1001.
AVRational frame_rate(double fps) {
    const double television = fps * 1.001;
    const bool is_television =
        fps != std::round(fps) && std::abs(television - std::round(television)) < 1e-4 * fps;
    return is_television ? AVRational{static_cast<int>(std::lround(television)) * 1000, 1001}
                         : av_d2q(fps, 100'000);
}

Image padded(const Image& frame, Size size) {
    Image larger(size);
    for (int y = 0; y < size.height; ++y) {
        const int row = std::min(y, frame.size.height - 1);
        std::copy_n(frame.pixel(0, row), frame.row_bytes(), larger.pixel(0, y));
        std::copy_n(frame.pixel(frame.size.width - 1, row), Image::channels, larger.pixel(size.width - 1, y));
    }
    return larger;
}

class Mp4Recorder final : public Recorder {
public:
    Mp4Recorder(const Recording& recording, Size size)
        : path_(recording.path), size_(size), file_(recording.path) {
        av_log_set_level(AV_LOG_QUIET);
        open_encoder(recording);
        open_container();
        open_converter();
    }

    void record(const Image& frame) override {
        const Image larger = frame.size == size_ ? Image() : padded(frame, size_);
        const Image& even = frame.size == size_ ? frame : larger;
        check(av_frame_make_writable(picture_.get()));
        const std::array<const std::uint8_t*, 4> planes{even.pixels.data()};
        const std::array<int, 4> strides{static_cast<int>(even.row_bytes())};
        check(sws_scale(converter_.get(), planes.data(), strides.data(), 0, size_.height, picture_->data,
                        picture_->linesize));
        picture_->pts = recorded_++;
        encode(picture_.get());
    }

    void finish() override {
        encode(nullptr);
        check(av_write_trailer(container_.get()));
        check(avio_closep(&container_->pb));
        File::open(file_.draft_path()).flush();
        file_.publish();
    }

private:
    void check(int status) const {
        if (status >= 0) return;
        std::array<char, AV_ERROR_MAX_STRING_SIZE> reason{};
        av_strerror(status, reason.data(), reason.size());
        throw Error(fmt::format("cannot write the film: {}", reason.data())).in_file(path_);
    }

    void open_encoder(const Recording& recording) {
        const AVCodec* codec = avcodec_find_encoder_by_name("libx264");
        if (codec == nullptr)
            throw Error("this FFmpeg has no x264 encoder")
                .in_file(path_)
                .hint("write frames with -o frames/%05d.png");
        encoder_.reset(avcodec_alloc_context3(codec));
        encoder_->width = size_.width;
        encoder_->height = size_.height;
        encoder_->framerate = frame_rate(recording.fps);
        encoder_->time_base = av_inv_q(encoder_->framerate);
        encoder_->sample_aspect_ratio = {1, 1};
        encoder_->pix_fmt = AV_PIX_FMT_YUV420P;
        encoder_->colorspace = AVCOL_SPC_BT709;
        encoder_->color_primaries = AVCOL_PRI_BT709;
        encoder_->color_trc = AVCOL_TRC_BT709;
        encoder_->color_range = AVCOL_RANGE_MPEG;
        // Each of x264's threads holds frames of its own, and a few are enough to keep up.
        constexpr int most_threads = 8;
        encoder_->thread_count = std::min(recording.threads, most_threads);
        encoder_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        check(av_opt_set(encoder_->priv_data, "preset", "veryfast", 0));
        check(av_opt_set(encoder_->priv_data, "crf", "18", 0));
        check(avcodec_open2(encoder_.get(), codec, nullptr));
    }

    void open_container() {
        // With the prefix, FFmpeg never takes a name for an address.
        const std::string url = "file:" + file_.draft_path();
        AVFormatContext* container = nullptr;
        check(avformat_alloc_output_context2(&container, nullptr, "mp4", url.c_str()));
        container_.reset(container);
        stream_ = avformat_new_stream(container, nullptr);
        stream_->time_base = encoder_->time_base;
        stream_->avg_frame_rate = encoder_->framerate;
        check(avcodec_parameters_from_context(stream_->codecpar, encoder_.get()));
        check(av_opt_set(container->priv_data, "movflags", "+faststart", 0));
        check(avio_open(&container->pb, url.c_str(), AVIO_FLAG_WRITE));
        check(avformat_write_header(container, nullptr));
    }

    /// The matrix must match the encoder's tags; either alone shifts colours by 20 or more of 255.
    void open_converter() {
        converter_.reset(sws_getContext(size_.width, size_.height, AV_PIX_FMT_RGBA, size_.width, size_.height,
                                        AV_PIX_FMT_YUV420P, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_BITEXACT,
                                        nullptr, nullptr, nullptr));
        check(converter_ ? 0 : AVERROR(EINVAL));
        const int* bt709 = sws_getCoefficients(SWS_CS_ITU709);
        constexpr int unchanged = 1 << 16;
        check(sws_setColorspaceDetails(converter_.get(), bt709, 1, bt709, 0, 0, unchanged, unchanged));
        picture_->format = AV_PIX_FMT_YUV420P;
        picture_->width = size_.width;
        picture_->height = size_.height;
        check(av_frame_get_buffer(picture_.get(), 0));
    }

    /// With null, drains the encoder.
    void encode(const AVFrame* picture) {
        check(avcodec_send_frame(encoder_.get(), picture));
        while (true) {
            const int status = avcodec_receive_packet(encoder_.get(), packet_.get());
            if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
            check(status);
            packet_->duration = 1;  // or the film is one frame short
            av_packet_rescale_ts(packet_.get(), encoder_->time_base, stream_->time_base);
            check(av_interleaved_write_frame(container_.get(), packet_.get()));
        }
    }

    std::string path_;
    Size size_;
    AtomicFile file_;
    Owned<AVCodecContext, avcodec_free_context> encoder_;
    Owned<AVFormatContext, free_container> container_;
    Owned<SwsContext, free_converter> converter_;
    Owned<AVFrame, av_frame_free> picture_{av_frame_alloc()};
    Owned<AVPacket, av_packet_free> packet_{av_packet_alloc()};
    AVStream* stream_ = nullptr;
    std::int64_t recorded_ = 0;
};

}  // namespace

std::unique_ptr<Recorder> open_mp4_recorder(const Recording& recording, Notices& notices) {
    const Size size = recording.size;
    const Size even{size.width + size.width % 2, size.height + size.height % 2};
    if (even != size) {
        notices.note(Error(fmt::format("H.264 needs even sides, so {}x{} is padded to {}x{}", size.width,
                                       size.height, even.width, even.height))
                         .in_file(recording.path));
    }
    return std::make_unique<Mp4Recorder>(recording, even);
}

OSCAR_LATE_EXPORT(open_mp4_recorder);

}  // namespace oscar
