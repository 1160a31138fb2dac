#include "recorder/video/ffmpeg.hpp"

extern "C" {
#include <libavutil/display.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <utility>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/math.hpp"
#include "recorder/media.hpp"

namespace oscar {
namespace {

/// One track of a file, decoded.
class Decoder {
public:
    explicit Decoder(const std::string& path) : path_(path) {
        File::open(path);  // for the usual message
        av_log_set_level(AV_LOG_QUIET);
        AVDictionary* options = nullptr;
        // A playlist could name an address, and a `%d` other files.
        av_dict_set(&options, "protocol_whitelist", "file", 0);
        av_dict_set(&options, "pattern_type", "none", 0);
        AVFormatContext* input = nullptr;
        const int status = avformat_open_input(&input, ffmpeg::url_of(path).c_str(), nullptr, &options);
        av_dict_free(&options);
        check(status);
        input_.reset(input);
        check(avformat_find_stream_info(input, nullptr));
    }

    /// False if there is none of that kind. A drawing is made at `size`.
    bool choose(AVMediaType kind, Size size = {0, 0}) {
        const int index = av_find_best_stream(input_.get(), kind, -1, -1, nullptr, 0);
        if (index < 0) return false;
        stream = input_->streams[index];
        // FFmpeg's own decoder of VP9 leaves alpha out.
        const AVCodec* codec = av_dict_get(stream->metadata, "alpha_mode", nullptr, 0) != nullptr &&
                                       stream->codecpar->codec_id == AV_CODEC_ID_VP9
                                   ? avcodec_find_decoder_by_name("libvpx-vp9")
                                   : nullptr;
        codec = codec != nullptr ? codec : avcodec_find_decoder(stream->codecpar->codec_id);
        if (codec == nullptr)
            throw Error(std::string("this FFmpeg cannot decode ") +
                        avcodec_get_name(stream->codecpar->codec_id))
                .in_file(path_);
        coder_.reset(avcodec_alloc_context3(codec));
        check(avcodec_parameters_to_context(coder_.get(), stream->codecpar));
        coder_->pkt_timebase = stream->time_base;
        if (codec->id == AV_CODEC_ID_SVG) {
            av_opt_set_int(coder_->priv_data, "width", size.width, 0);
            av_opt_set_int(coder_->priv_data, "height", size.height, 0);
        }
        check(avcodec_open2(coder_.get(), codec, nullptr));
        return true;
    }

    /// Null at the end.
    ffmpeg::Frame next() {
        ffmpeg::Frame frame(av_frame_alloc());
        for (const ffmpeg::Packet packet(av_packet_alloc());; av_packet_unref(packet.get())) {
            check_interrupt();
            const int status = avcodec_receive_frame(coder_.get(), frame.get());
            if (status >= 0 || status == AVERROR_EOF) return status >= 0 ? std::move(frame) : nullptr;
            check(status == AVERROR(EAGAIN) ? 0 : status);
            const int read = av_read_frame(input_.get(), packet.get());
            check(read == AVERROR_EOF ? 0 : read);
            if (read < 0 || packet->stream_index == stream->index)
                check(avcodec_send_packet(coder_.get(), read < 0 ? nullptr : packet.get()));
        }
    }

    /// To a key frame at that time or before. False if the format cannot.
    bool seek(double time) {
        avcodec_flush_buffers(coder_.get());
        return av_seek_frame(input_.get(), stream->index,
                             std::llround((time + start()) / av_q2d(stream->time_base)),
                             AVSEEK_FLAG_BACKWARD) >= 0;
    }

    double time_of(const AVFrame& frame) const {
        return frame.best_effort_timestamp == AV_NOPTS_VALUE
                   ? 0
                   : static_cast<double>(frame.best_effort_timestamp) * av_q2d(stream->time_base) - start();
    }
    double duration() const {
        return stream->duration > 0 ? static_cast<double>(stream->duration) * av_q2d(stream->time_base)
                                    : std::max(static_cast<double>(input_->duration) / AV_TIME_BASE, 0.0);
    }
    void check(int status) const {
        ffmpeg::check(status, "cannot read this as a picture, a video or a sound", path_);
    }

    AVStream* stream = nullptr;

private:
    /// A video's first picture is at 0.
    double start() const {
        const int video = av_find_best_stream(input_.get(), AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
        const AVStream* first =
            video >= 0 && (input_->streams[video]->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0
                ? input_->streams[video]
                : stream;
        return first->start_time == AV_NOPTS_VALUE
                   ? 0
                   : static_cast<double>(first->start_time) * av_q2d(first->time_base);
    }

    std::string path_;
    ffmpeg::Owned<AVFormatContext, avformat_close_input> input_;
    ffmpeg::Coder coder_;
};

Image turned_clockwise(const Image& image) {
    Image turned({image.size.height, image.size.width});
    for (int y = 0; y < image.size.height; ++y) {
        for (int x = 0; x < image.size.width; ++x)
            std::copy_n(image.pixel(x, y), Image::channels, turned.pixel(image.size.height - 1 - y, x));
    }
    return turned;
}

const std::uint8_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_MAJOR >= 61
    const AVPacketSideData* found = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return found != nullptr ? found->data : nullptr;
#else
    return av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
}

class VideoFile final : public MediaReader {
public:
    explicit VideoFile(std::string path) : path_(std::move(path)) {
        start_over(0);
        // A phone records how it was held, and leaves the turning to the player.
        const auto* matrix = reinterpret_cast<const std::int32_t*>(display_matrix(*source_->stream));
        const AVFrameSideData* own = av_frame_get_side_data(shown_.get(), AV_FRAME_DATA_DISPLAYMATRIX);
        if (own != nullptr) matrix = reinterpret_cast<const std::int32_t*>(own->data);
        quarter_turns_ = matrix != nullptr
                             ? static_cast<int>(std::lround(-av_display_rotation_get(matrix) / 90) + 4) % 4
                             : 0;
    }

    bool is_still() const { return !next_; }

    Size size() const override {
        const double stretch = shown_->sample_aspect_ratio.num > 0 ? av_q2d(shown_->sample_aspect_ratio) : 1;
        const Size own{std::max(static_cast<int>(shown_->width * stretch), 1), shown_->height};
        return quarter_turns_ % 2 == 1 ? Size{own.height, own.width} : own;
    }

    const Image& picture(double time, Size size) override {
        constexpr double slack = 1e-3;  // some formats round their times to milliseconds
        constexpr double far_ahead = 10;
        const double now = source_->time_of(*shown_);
        if ((time + slack < now && !is_at_start_) || (next_ && time > now + far_ahead)) start_over(time);
        while (next_ && source_->time_of(*next_) <= time + slack) {
            shown_ = std::exchange(next_, source_->next());
            is_at_start_ = false;
            image_ = {};
        }
        if (image_.size != size && source_->stream->codecpar->codec_id == AV_CODEC_ID_SVG)
            start_over(0, size);
        if (image_.size != size) convert(size);
        return image_;
    }

private:
    void start_over(double time, Size size = {0, 0}) {
        image_ = {};
        shown_ = time > 0 && source_->seek(time) ? source_->next() : nullptr;
        is_at_start_ = !shown_ || source_->time_of(*shown_) > time + 1e-3;
        if (is_at_start_) {
            source_ = std::make_unique<Decoder>(path_);
            shown_ = source_->choose(AVMEDIA_TYPE_VIDEO, size) ? source_->next() : nullptr;
        }
        if (!shown_) throw Error("this file holds no picture").in_file(path_);
        next_ = source_->next();
    }

    void convert(Size size) {
        const Size own = quarter_turns_ % 2 == 1 ? Size{size.height, size.width} : size;
        const bool is_untagged_hd = shown_->colorspace == AVCOL_SPC_UNSPECIFIED && shown_->height >= 720;
        image_ = ffmpeg::as_rgba(
            *shown_, own, is_untagged_hd ? SWS_CS_ITU709 : static_cast<int>(shown_->colorspace), converter_);
        source_->check(image_.pixels.empty() ? AVERROR(EINVAL) : 0);
        // A drawing comes multiplied by its alpha already.
        for (std::size_t at = 0;
             at < image_.pixels.size() && source_->stream->codecpar->codec_id != AV_CODEC_ID_SVG;
             at += Image::channels) {
            for (std::size_t c = at; c < at + 3 && image_.pixels[at + 3] != 255; ++c)
                image_.pixels[c] =
                    static_cast<std::uint8_t>((image_.pixels[c] * image_.pixels[at + 3] + 127) / 255);
        }
        for (int i = 0; i < quarter_turns_; ++i) image_ = turned_clockwise(image_);
    }

    std::string path_;
    std::unique_ptr<Decoder> source_;
    ffmpeg::Frame shown_;
    ffmpeg::Frame next_;
    bool is_at_start_ = true;
    int quarter_turns_ = 0;
    ffmpeg::Converter converter_;
    Image image_;  ///< Of `shown_`. It has no size until it is needed.
};

}  // namespace

MediaInfo probe_media_file(const std::string& path) {
    Decoder source(path);
    MediaInfo info{.has_sound = source.choose(AVMEDIA_TYPE_AUDIO)};
    if (!source.choose(AVMEDIA_TYPE_VIDEO)) return info;
    const VideoFile video(path);
    info.size = video.size();
    info.duration = video.is_still() ? 0 : source.duration();
    return info;
}
OSCAR_LATE_EXPORT(probe_media_file);

std::unique_ptr<MediaReader> open_media_file(const std::string& path) {
    return std::make_unique<VideoFile>(path);
}
OSCAR_LATE_EXPORT(open_media_file);

void decode_sound(const std::string& path, File& samples) {
    Decoder source(path);
    if (!source.choose(AVMEDIA_TYPE_AUDIO)) throw Error("this file holds no sound").in_file(path);
    const ffmpeg::Owned<SwrContext, swr_free> resampler(swr_alloc());
    std::optional<std::int64_t> early;  // samples before the first picture
    for (bool is_last = false; !is_last;) {
        const ffmpeg::Frame frame = source.next();
        is_last = !frame;
        if (is_last && !early) break;
        if (frame && frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
        if (!early) {
            early = std::llround(std::clamp(-source.time_of(*frame), -3600.0, 3600.0) * sample_rate);
            if (*early < 0) samples.append(std::string(-*early * 2 * sizeof(float), '\0'));
            // Otherwise one channel would be spread over two, and be softer.
            if (frame->ch_layout.nb_channels == 1)
                av_opt_set_double(resampler.get(), "rematrix_volume", std::sqrt(2.0), 0);
        }
        const ffmpeg::Frame even(av_frame_alloc());
        even->format = AV_SAMPLE_FMT_FLT;
        even->sample_rate = sample_rate;
        av_channel_layout_default(&even->ch_layout, 2);
        source.check(swr_convert_frame(resampler.get(), even.get(), frame.get()));
        const std::int64_t skipped = std::clamp<std::int64_t>(*early, 0, even->nb_samples);
        *early -= skipped;
        samples.append(std::string_view(reinterpret_cast<const char*>(even->data[0]),
                                        even->nb_samples * 2UL * sizeof(float))
                           .substr(skipped * 2 * sizeof(float)));
    }
}
OSCAR_LATE_EXPORT(decode_sound);

}  // namespace oscar
