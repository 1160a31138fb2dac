#include "recorder/video/ffmpeg.hpp"

extern "C" {
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/math.hpp"
#include "recorder/media.hpp"
#include "recorder/video/orientation.hpp"

namespace oscar::recorder {
namespace {

/// Decodes one stream of a file.
class Decoder {
public:
    explicit Decoder(const std::string& path) : path_(path) {
        File::open(path);  // for the usual message
        ffmpeg::install_log_hook();
        AVDictionary* options = nullptr;
        // A playlist could name a network address, and a `%d` in the path could match other files.
        av_dict_set(&options, "protocol_whitelist", "file", 0);
        av_dict_set(&options, "pattern_type", "none", 0);
        AVFormatContext* input = nullptr;
        const int status = avformat_open_input(&input, ffmpeg::url_of(path).c_str(), nullptr, &options);
        av_dict_free(&options);
        check(status);
        input_.reset(input);
        // Finding the stream info decodes the first pictures, so it needs the pixel limits too.
        std::vector<AVDictionary*> limits(input->nb_streams);
        for (std::size_t i = 0; i < limits.size(); ++i)
            av_dict_set_int(&limits[i], "max_pixels", max_pixels(input->streams[i]->codecpar->codec_id), 0);
        const int found = avformat_find_stream_info(input, limits.empty() ? nullptr : limits.data());
        for (AVDictionary*& one : limits) av_dict_free(&one);
        check(found);
    }

    /// Returns false if the file has no stream of that kind. An SVG is rasterised at `size`.
    bool open_stream(AVMediaType kind, Size size = {0, 0}) {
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
        context_.reset(avcodec_alloc_context3(codec));
        check(avcodec_parameters_to_context(context_.get(), stream->codecpar));
        context_->pkt_timebase = stream->time_base;
        context_->max_pixels = max_pixels(codec->id);
        // OpenEXR holds linear light.
        if (codec->id == AV_CODEC_ID_EXR) av_opt_set(context_->priv_data, "apply_trc", "iec61966_2_1", 0);
        if (codec->id == AV_CODEC_ID_SVG) {
            av_opt_set_int(context_->priv_data, "width", size.width, 0);
            av_opt_set_int(context_->priv_data, "height", size.height, 0);
        }
        check(avcodec_open2(context_.get(), codec, nullptr));
        return true;
    }

    /// The next frame, or null at the end of the stream.
    ffmpeg::Frame next() {
        ffmpeg::Frame frame(av_frame_alloc());
        for (const ffmpeg::Packet packet(av_packet_alloc());; av_packet_unref(packet.get())) {
            check_interrupt();
            const int status = avcodec_receive_frame(context_.get(), frame.get());
            if (status >= 0 || status == AVERROR_EOF) return status >= 0 ? std::move(frame) : nullptr;
            check(status == AVERROR(EAGAIN) ? 0 : status);
            const int read = av_read_frame(input_.get(), packet.get());
            check(read == AVERROR_EOF ? 0 : read);
            if (read < 0 || packet->stream_index == stream->index)
                check(avcodec_send_packet(context_.get(), read < 0 ? nullptr : packet.get()));
        }
    }

    /// Seeks to the key frame at or before `time`. Returns false if the format cannot seek.
    bool seek(double time) {
        avcodec_flush_buffers(context_.get());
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
    /// When the stream ends, if the file says so exactly. A guess from the bit rate may be far out.
    std::optional<double> stated_end() const {
        if (stream->duration <= 0 || input_->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
            return std::nullopt;
        if (stream->start_time == AV_NOPTS_VALUE) return duration();
        return std::max(
            duration() + static_cast<double>(stream->start_time) * av_q2d(stream->time_base) - start(), 0.0);
    }
    /// Whether the file is a still-picture format.
    bool is_picture() const {
        const std::string_view format = input_->iformat->name;
        return format == "image2" || format.ends_with("_pipe");
    }
    /// The container's pixel aspect ratio overrides the frame's.
    double pixel_aspect(AVFrame& frame) const {
        const AVRational aspect = av_guess_sample_aspect_ratio(input_.get(), stream, &frame);
        return aspect.num > 0 ? av_q2d(aspect) : 1;
    }
    void check(int status) const {
        try {
            if (status < 0) ffmpeg::check_picture_size();
        } catch (Error& error) {
            throw std::move(error).in_file(path_);
        }
        ffmpeg::check(status, "cannot read this as a picture, a video or a sound", path_);
    }

    AVStream* stream = nullptr;

private:
    std::int64_t max_pixels(AVCodecID codec) const {
        return ffmpeg::max_pixels_in(codec, stamp_of(path_).value_or(FileStamp()).size);
    }

    /// The file's timestamp, in seconds, that counts as time 0: that of the first video frame, if there is
    /// one.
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
    ffmpeg::CodecContext context_;
};

void premultiply_alpha(Image& image) {
    for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels) {
        for (std::size_t c = at; c < at + 3 && image.pixels[at + 3] != 255; ++c)
            image.pixels[c] = static_cast<std::uint8_t>((image.pixels[c] * image.pixels[at + 3] + 127) / 255);
    }
}

/// Scales an image with premultiplied alpha.
Image rescaled(Image image, Size size, ffmpeg::Converter& converter) {
    if (image.pixels.empty() || image.size == size) return image;
    image.pixels.resize(image.pixels.size() + AV_INPUT_BUFFER_PADDING_SIZE);  // sws_scale may overread
    const ffmpeg::Frame frame(av_frame_alloc());
    frame->format = AV_PIX_FMT_RGBA;
    frame->width = image.size.width;
    frame->height = image.size.height;
    frame->data[0] = image.pixels.data();
    frame->linesize[0] = static_cast<int>(image.row_bytes());
    Image scaled = ffmpeg::as_rgba(*frame, size, SWS_CS_DEFAULT, converter);
    // The filter overshoots at edges.
    for (std::size_t at = 0; at < scaled.pixels.size(); ++at)
        scaled.pixels[at] = std::min(scaled.pixels[at], scaled.pixels[at | 3U]);
    return scaled;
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
        restart_at(0);
        // A phone records its orientation, and leaves the rotation to the player.
        const auto* matrix = reinterpret_cast<const std::int32_t*>(display_matrix(*source_->stream));
        const AVFrameSideData* own = av_frame_get_side_data(current_.get(), AV_FRAME_DATA_DISPLAYMATRIX);
        if (own != nullptr) matrix = reinterpret_cast<const std::int32_t*>(own->data);
        if (matrix != nullptr) orientation_ = PictureOrientation::of_matrix(matrix);
        if (source_->is_picture() && is_still())
            orientation_ = PictureOrientation::of_picture(read_file(path_)).value_or(orientation_);
    }

    bool is_still() const { return !next_; }

    /// Whether any pixel may be less than opaque. Many a picture has an alpha channel that it does not use.
    bool has_alpha() {
        if (!has_alpha_channel() || !is_still()) return has_alpha_channel();
        const std::vector<std::uint8_t>& bytes = picture(0, size()).pixels;
        for (std::size_t alpha = 3; alpha < bytes.size(); alpha += Image::channels) {
            if (bytes[alpha] != 255) return true;
        }
        return false;
    }

    Size size() const override {
        const double width = std::clamp(current_->width * source_->pixel_aspect(*current_), 1.0, 1e6);
        return orientation_.oriented_size({static_cast<int>(std::lround(width)), current_->height});
    }

    const Image& picture(double time, Size size) override {
        constexpr double slack = 1e-3;  // some formats round their times to milliseconds
        constexpr double far_ahead = 10;
        const double now = source_->time_of(*current_);
        if ((time + slack < now && !is_at_start_) || (next_ && time > now + far_ahead)) restart_at(time);
        while (next_ && source_->time_of(*next_) <= time + slack) {
            current_ = std::exchange(next_, source_->next());
            is_at_start_ = false;
            image_ = {};
        }
        if (image_.size != size && source_->stream->codecpar->codec_id == AV_CODEC_ID_SVG)
            restart_at(0, size);
        if (image_.size != size) convert(size);
        return image_;
    }

private:
    bool has_alpha_channel() const {
        return (av_pix_fmt_desc_get(static_cast<AVPixelFormat>(current_->format))->flags &
                AV_PIX_FMT_FLAG_ALPHA) != 0;
    }

    void restart_at(double time, Size size = {0, 0}) {
        image_ = {};
        current_ = time > 0 && source_->seek(time) ? source_->next() : nullptr;
        is_at_start_ = !current_ || source_->time_of(*current_) > time + 1e-3;
        if (is_at_start_) {
            source_ = std::make_unique<Decoder>(path_);
            current_ = source_->open_stream(AVMEDIA_TYPE_VIDEO, size) ? source_->next() : nullptr;
        }
        if (!current_) throw Error("this file holds no picture").in_file(path_);
        next_ = source_->next();
    }

    void convert(Size size) {
        const Size own = orientation_.oriented_size(size);
        const bool is_untagged_hd = current_->colorspace == AVCOL_SPC_UNSPECIFIED &&
                                    current_->height >= 720 && !source_->is_picture();
        const int matrix = is_untagged_hd ? SWS_CS_ITU709 : static_cast<int>(current_->colorspace);
        // An SVG is decoded with premultiplied alpha.
        const bool has_straight_alpha =
            has_alpha_channel() && source_->stream->codecpar->codec_id != AV_CODEC_ID_SVG;
        Image image =
            ffmpeg::as_rgba(*current_, has_straight_alpha ? Size{current_->width, current_->height} : own,
                            matrix, converter_);
        // Premultiply before scaling, or the colours of transparent pixels would bleed in at the edges.
        if (has_straight_alpha) premultiply_alpha(image);
        image = rescaled(std::move(image), own, scaler_);
        source_->check(image.pixels.empty() ? AVERROR(EINVAL) : 0);
        image_ = orientation_.upright(std::move(image));
    }

    std::string path_;
    std::unique_ptr<Decoder> source_;
    ffmpeg::Frame current_;
    ffmpeg::Frame next_;
    bool is_at_start_ = true;
    PictureOrientation orientation_;
    ffmpeg::Converter converter_;
    ffmpeg::Converter scaler_;
    Image image_;  ///< `current_` as RGBA. Empty until it is needed.
};

Color mean_color_of(const Image& image) {
    Vec3 sum(0);
    for (std::size_t at = 0; at < image.pixels.size(); at += Image::channels)
        sum += Vec3(image.pixels[at], image.pixels[at + 1], image.pixels[at + 2]);
    return {sum / (255.0 * image.size.width * image.size.height)};
}

}  // namespace

MediaInfo probe_media_file(const std::string& path) {
    Decoder source(path);
    MediaInfo info{.has_sound = source.open_stream(AVMEDIA_TYPE_AUDIO)};
    if (!source.open_stream(AVMEDIA_TYPE_VIDEO)) return info;
    VideoFile video(path);
    info.size = video.size();
    info.duration = video.is_still() ? 0 : source.duration();
    info.has_alpha = video.has_alpha();
    info.mean_color = mean_color_of(video.picture(0, {64, 64}));
    return info;
}
OSCAR_LATE_EXPORT(probe_media_file);

double measure_sound(const std::string& path) {
    Decoder source(path);
    if (!source.open_stream(AVMEDIA_TYPE_AUDIO)) throw Error("this file holds no sound").in_file(path);
    if (const std::optional<double> end = source.stated_end()) return *end;
    double seconds = 0;
    for (bool is_first = true; const ffmpeg::Frame frame = source.next(); is_first = false)
        seconds += (is_first ? source.time_of(*frame) : 0) +
                   static_cast<double>(frame->nb_samples) / std::max(frame->sample_rate, 1);
    return std::max(seconds, 0.0);
}
OSCAR_LATE_EXPORT(measure_sound);

std::unique_ptr<MediaReader> open_media_file(const std::string& path) {
    return std::make_unique<VideoFile>(path);
}
OSCAR_LATE_EXPORT(open_media_file);

void decode_sound(const std::string& path, File& samples) {
    Decoder source(path);
    if (!source.open_stream(AVMEDIA_TYPE_AUDIO)) throw Error("this file holds no sound").in_file(path);
    const ffmpeg::Owned<SwrContext, swr_free> resampler(swr_alloc());
    std::optional<std::int64_t> leading_samples;  // samples before the first picture
    for (bool is_last = false; !is_last;) {
        const ffmpeg::Frame frame = source.next();
        is_last = !frame;
        if (is_last && !leading_samples) break;
        if (frame && frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
            av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
        if (!leading_samples) {
            leading_samples =
                std::llround(std::clamp(-source.time_of(*frame), -3600.0, 3600.0) * sample_rate);
            if (*leading_samples < 0)
                samples.append(std::string(-*leading_samples * 2 * sizeof(float), '\0'));
            // Without this gain, mono spread over two channels would be 3 dB quieter.
            if (frame->ch_layout.nb_channels == 1)
                av_opt_set_double(resampler.get(), "rematrix_volume", std::sqrt(2.0), 0);
        }
        const ffmpeg::Frame resampled(av_frame_alloc());
        resampled->format = AV_SAMPLE_FMT_FLT;
        resampled->sample_rate = sample_rate;
        av_channel_layout_default(&resampled->ch_layout, 2);
        source.check(swr_convert_frame(resampler.get(), resampled.get(), frame.get()));
        const std::int64_t skipped = std::clamp<std::int64_t>(*leading_samples, 0, resampled->nb_samples);
        *leading_samples -= skipped;
        samples.append(std::string_view(reinterpret_cast<const char*>(resampled->data[0]),
                                        resampled->nb_samples * 2UL * sizeof(float))
                           .substr(skipped * 2 * sizeof(float)));
    }
}
OSCAR_LATE_EXPORT(decode_sound);

}  // namespace oscar::recorder
