#include "recorder/video/container.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/linux/heap.hpp"
#include "recorder/media.hpp"
#include "recorder/mixer.hpp"
#include "recorder/yuv.hpp"

namespace oscar::recorder {
namespace {

/// Each of an encoder's threads holds frames of its own, and a few are enough to keep up.
constexpr int max_threads = 8;

/// Rates such as 29.97 stand for the NTSC rates of n x 1000/1001.
AVRational frame_rate(double fps) {
    const double television = fps * 1.001;
    const bool is_television =
        fps != std::round(fps) && std::abs(television - std::round(television)) < 1e-4 * fps;
    return is_television ? AVRational{static_cast<int>(std::lround(television)) * 1000, 1001}
                         : av_d2q(fps, 100'000);
}

struct EncoderSettings {
    const char* encoder;
    AVPixelFormat opaque;
    AVPixelFormat with_alpha;
    std::vector<std::array<const char*, 2>> options;
};

const EncoderSettings& encoder_settings_of(Codec codec) {
    static const std::map<Codec, EncoderSettings> encodings{
        {Codec::h264, {"libx264", AV_PIX_FMT_YUV420P, AV_PIX_FMT_NONE, {{"preset", "veryfast"}}}},
        {Codec::h265,
         {"libx265",
          AV_PIX_FMT_YUV420P,
          AV_PIX_FMT_NONE,
          {{"preset", "fast"}, {"x265-params", "log-level=none"}}}},
        {Codec::vp9,
         {"libvpx-vp9", AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUVA420P, {{"cpu-used", "4"}, {"row-mt", "1"}}}},
        {Codec::prores, {"prores_ks", AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUVA444P10, {{"vendor", "apl0"}}}},
        {Codec::ffv1, {"ffv1", AV_PIX_FMT_0RGB32, AV_PIX_FMT_RGB32, {}}},
        {Codec::gif, {"gif", AV_PIX_FMT_PAL8, AV_PIX_FMT_PAL8, {}}}};
    return encodings.at(codec);
}

const char* x264_settings() {
#if defined(__x86_64__)
    // x264's AVX-512 code is not deterministic.
    if (__builtin_cpu_supports("avx512f")) return "stitchable=1:asm=AVX2";
#endif
    return "stitchable=1";
}

struct ContainerFormat {
    const char* muxer;
    const char* sound_encoder;
    AVSampleFormat samples;
    bool is_quicktime;
};

const ContainerFormat& container_format_of(const FilmFile& file) {
    static const std::map<std::string, ContainerFormat> formats{
        {".mp4", {"mp4", "aac", AV_SAMPLE_FMT_FLTP, true}},
        {".mov", {"mov", "pcm_s16le", AV_SAMPLE_FMT_S16, true}},
        {".webm", {"webm", "libopus", AV_SAMPLE_FMT_FLT}},
        {".mkv", {"matroska", "flac", AV_SAMPLE_FMT_S16}},
        {".gif", {"gif"}}};
    return formats.at(file.extension());
}

/// A track shows one subtitle at a time, so overlapping subtitles are split and their texts joined.
std::vector<Subtitle> without_overlaps(const std::vector<Subtitle>& subtitles, double length) {
    std::vector<double> cuts;
    for (const Subtitle& one : subtitles)
        cuts.insert(cuts.end(), {std::min(one.times.low, length), std::min(one.times.high, length)});
    std::ranges::sort(cuts);
    std::vector<Subtitle> pieces;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
        Subtitle piece{{cuts[i - 1], cuts[i]}};
        for (const Subtitle& one : subtitles) {
            if (one.times.low <= piece.times.low && one.times.high >= piece.times.high)
                piece.text += (piece.text.empty() ? "" : "\n") + one.text;
        }
        if (!piece.text.empty() && cuts[i] - cuts[i - 1] > 0.002) pieces.push_back(std::move(piece));
    }
    return pieces;
}

/// QuickTime prefixes the text with its length. WebVTT needs markup characters escaped.
std::string subtitle_packet(const std::string& text, bool is_quicktime) {
    const std::string cut = text.substr(0, 2000);
    if (is_quicktime)
        return std::string{static_cast<char>(cut.size() >> 8U), static_cast<char>(cut.size())} + cut;
    std::string escaped;
    for (const char letter : cut)
        escaped += letter == '<'
                       ? "&lt;"
                       : (letter == '>' ? "&gt;" : (letter == '&' ? "&amp;" : std::string(1, letter)));
    return escaped;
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

}  // namespace

void Container::free_output(AVFormatContext** output) {
    avio_closep(&(*output)->pb);
    avformat_free_context(*output);
}

Container::Container(const Recording& recording, double crf)
    : recording_(recording), crf_(crf), file_(recording.file.path) {
    av_log_set_level(AV_LOG_QUIET);
    const ContainerFormat& format = container_format_of(recording.file);
    const std::string url = ffmpeg::url_of(file_.draft_path());
    AVFormatContext* output = nullptr;
    check(avformat_alloc_output_context2(&output, nullptr, format.muxer, url.c_str()));
    output_.reset(output);
    open_video();
    recording_.subtitles =
        without_overlaps(recording.subtitles, static_cast<double>(recording.frames) / recording.fps);
    if (recording.sound && recording.file.has_tracks()) open_sound();
    if (!recording_.subtitles.empty() && recording.file.has_tracks()) open_subtitles();
    check(av_dict_set(&output->metadata, "title", recording.title.c_str(), 0));
    check(av_dict_set(&output->metadata, "comment", program_name(), 0));
    if (format.is_quicktime) check(av_opt_set(output->priv_data, "movflags", "+faststart", 0));
    output->flags |= AVFMT_FLAG_BITEXACT;
    check(avio_open(&output->pb, url.c_str(), AVIO_FLAG_WRITE));
    check(avformat_write_header(output, nullptr));
}

ffmpeg::CodecContext Container::make_encoder(const char* name) const {
    const AVCodec* codec = avcodec_find_encoder_by_name(name);
    if (codec == nullptr)
        throw Error(fmt::format("this FFmpeg has no {} encoder", name))
            .in_file(recording_.file.path)
            .hint("choose another format, or write frames with -o frames/%05d.png");
    ffmpeg::CodecContext context(avcodec_alloc_context3(codec));
    if ((output_->oformat->flags & AVFMT_GLOBALHEADER) != 0) context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    return context;
}

void Container::open(Track& track, ffmpeg::CodecContext context) {
    check(avcodec_open2(context.get(), context->codec, nullptr));
    track = {std::move(context), avformat_new_stream(output_.get(), nullptr)};
    track.stream->time_base = track.context->time_base;
    check(avcodec_parameters_from_context(track.stream->codecpar, track.context.get()));
}

ffmpeg::CodecContext Container::make_video_encoder() const {
    const Codec codec = recording_.file.codec();
    const EncoderSettings& settings = encoder_settings_of(codec);
    ffmpeg::CodecContext context = make_encoder(settings.encoder);
    context->width = recording_.size.width;
    context->height = recording_.size.height;
    context->pix_fmt = recording_.is_transparent ? settings.with_alpha : settings.opaque;
    context->framerate = frame_rate(recording_.fps);
    context->time_base = av_inv_q(context->framerate);
    context->sample_aspect_ratio = {1, 1};
    if (codec < Codec::ffv1) {
        context->colorspace = AVCOL_SPC_BT709;
        context->color_primaries = AVCOL_PRI_BT709;
        context->color_trc = AVCOL_TRC_BT709;
        context->color_range = AVCOL_RANGE_MPEG;
    }

    context->thread_count = std::min(recording_.threads, max_threads);
    for (const auto& [name, value] : settings.options) check(av_opt_set(context->priv_data, name, value, 0));
    if (codec == Codec::h264) check(av_opt_set(context->priv_data, "x264-params", x264_settings(), 0));
    if (codec <= Codec::vp9) {
        context->bit_rate = 0;
        check(av_opt_set_double(context->priv_data, "crf", codec == Codec::vp9 ? std::round(crf_) : crf_, 0));
    }
    if (codec == Codec::prores)
        check(av_opt_set(context->priv_data, "profile", recording_.is_transparent ? "4444" : "hq", 0));
    return context;
}

void Container::open_video() {
    const Codec codec = recording_.file.codec();
    open(video_, make_video_encoder());
    const AVCodecContext& context = *video_.context;
    frame_time_ = context.time_base;
    picture_->width = context.width;
    picture_->height = context.height;
    picture_->format = context.pix_fmt;
    picture_->colorspace = context.colorspace;
    picture_->color_primaries = context.color_primaries;
    picture_->color_trc = context.color_trc;
    picture_->color_range = context.color_range;
    video_.stream->avg_frame_rate = video_.context->framerate;
    // Apple's players know H.265 only by this tag.
    if (codec == Codec::h265 && container_format_of(recording_.file).is_quicktime)
        video_.stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    check(av_frame_get_buffer(picture_.get(), 0));
    if (codec != Codec::gif && context.pix_fmt != AV_PIX_FMT_YUV420P) open_converter();
}

/// The matrix must match the encoder's tags; either alone shifts colours by 20 or more of 255.
void Container::open_converter() {
    const Size size = recording_.size;
    converter_.reset(sws_getContext(size.width, size.height, AV_PIX_FMT_RGBA, size.width, size.height,
                                    video_.context->pix_fmt, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_BITEXACT,
                                    nullptr, nullptr, nullptr));
    check(converter_ ? 0 : AVERROR(EINVAL));
    const int* bt709 = sws_getCoefficients(SWS_CS_ITU709);
    constexpr int unchanged = 1 << 16;
    if (video_.context->colorspace == AVCOL_SPC_BT709)
        check(sws_setColorspaceDetails(converter_.get(), bt709, 1, bt709, 0, 0, unchanged, unchanged));
}

void Container::open_sound() {
    const ContainerFormat& format = container_format_of(recording_.file);
    ffmpeg::CodecContext context = make_encoder(format.sound_encoder);
    context->sample_rate = sample_rate;
    context->sample_fmt = format.samples;
    context->time_base = {1, sample_rate};
    context->bit_rate = recording_.file.megabytes ? 96'000 : 192'000;
    av_channel_layout_default(&context->ch_layout, 2);
    if (context->codec_id == AV_CODEC_ID_AAC) check(av_opt_set(context->priv_data, "aac_coder", "fast", 0));
    open(sound_, std::move(context));
}

void Container::open_subtitles() {
    subtitles_ = avformat_new_stream(output_.get(), nullptr);
    subtitles_->time_base = {1, 1000};
    subtitles_->disposition = AV_DISPOSITION_DEFAULT;
    subtitles_->codecpar->codec_type = AVMEDIA_TYPE_SUBTITLE;
    subtitles_->codecpar->codec_id = AV_CODEC_ID_WEBVTT;
    if (!container_format_of(recording_.file).is_quicktime) return;
    // Only the encoder can supply this track's codec parameters, and it requires a style header.
    const ffmpeg::CodecContext context = make_encoder("mov_text");
    const char* const style =
        "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\nFormat: Name, Fontname, Fontsize, "
        "PrimaryColour\nStyle: Default,Sans-Serif,18,&Hffffff\n";
    context->subtitle_header = reinterpret_cast<std::uint8_t*>(av_strdup(style));
    context->subtitle_header_size = static_cast<int>(std::string_view(style).size());
    context->time_base = subtitles_->time_base;
    check(avcodec_open2(context.get(), context->codec, nullptr));
    check(avcodec_parameters_from_context(subtitles_->codecpar, context.get()));
}

void Container::add_picture(const Image& picture) {
    const Image larger = picture.size == recording_.size ? Image() : padded(picture, recording_.size);
    const Image& whole = picture.size == recording_.size ? picture : larger;
    check(av_frame_make_writable(picture_.get()));
    if (!converter_) {
        convert_to_yuv420(whole, picture_->data, picture_->linesize);
        return send_picture();
    }
    const std::array<const std::uint8_t*, 4> planes{whole.pixels.data()};
    const std::array<int, 4> strides{static_cast<int>(whole.row_bytes())};
    check(sws_scale(converter_.get(), planes.data(), strides.data(), 0, whole.size.height, picture_->data,
                    picture_->linesize));
    send_picture();
}

void Container::add_indexed_picture(std::span<const std::uint8_t> pixels,
                                    std::span<const std::uint32_t> palette) {
    check(av_frame_make_writable(picture_.get()));
    for (std::ptrdiff_t y = 0; y < picture_->height; ++y)
        std::copy_n(&pixels[y * picture_->width], picture_->width,
                    picture_->data[0] + y * picture_->linesize[0]);
    std::ranges::copy(palette, reinterpret_cast<std::uint32_t*>(picture_->data[1]));
    send_picture();
}

void Container::enable_segments() {
    // The other codecs' segments would be as large as the frames, or keep their alpha in side data.
    const Codec codec = recording_.file.codec();
    if (codec > Codec::vp9 || recording_.is_transparent) return;
    const AVCodecContext& context = *video_.context;
    const std::string header(reinterpret_cast<const char*>(context.extradata), context.extradata_size);
    segment_key_ = to_bytes(std::string(av_version_info()), codec, recording_.size, recording_.fps, crf_,
                            std::min(recording_.threads, max_threads), context.flags, header);
}

void Container::write_encoded(const EncodedPacket& encoded) {
    // The encoder's decoding timestamps would not join up, because a very short segment's start later.
    const int delay = recording_.file.codec() == Codec::vp9 ? 0 : 2;
    const ffmpeg::Packet packet(av_packet_alloc());
    check(av_new_packet(packet.get(), static_cast<int>(encoded.bytes.size())));
    std::ranges::copy(encoded.bytes, packet->data);
    packet->pts = segment_start_ + encoded.frame;
    packet->dts = packet_count_++ - delay;
    packet->duration = 1;
    packet->flags = encoded.flags;
    write(*packet, frame_time_, *video_.stream);
}

std::string Container::end_segment() {
    if (!segment_key_) return "";
    if (picture_count_ > segment_start_) {
        encode(video_, nullptr);
        video_.context.reset();
        // Small allocations fragment the memory that an encoder frees, so the next encoder would grow the
        // heap.
        release_free_pages();
    }
    segment_start_ = picture_count_;
    return to_bytes(std::exchange(segment_, {}));
}

void Container::copy_segment(std::string_view bytes, std::int64_t frames) {
    for (const EncodedPacket& encoded : from_bytes<std::vector<EncodedPacket>>(bytes)) write_encoded(encoded);
    segment_start_ = picture_count_ += frames;
    write_sound_and_subtitles(false);
}

void Container::send_picture() {
    if (!video_.context) {
        video_.context = make_video_encoder();
        check(avcodec_open2(video_.context.get(), video_.context->codec, nullptr));
    }
    picture_->pts = picture_count_++ - segment_start_;
    encode(video_, picture_.get());
    write_sound_and_subtitles(false);
}

void Container::write_sound_and_subtitles(bool is_last) {
    const std::int64_t due = av_rescale_q(picture_count_, frame_time_, {1, sample_rate});
    const std::int64_t block =
        sound_.context && sound_.context->frame_size > 0 ? sound_.context->frame_size : 1024;
    while (sound_.context && sample_count_ + (is_last ? 1 : block) <= due) {
        const ffmpeg::Frame frame(av_frame_alloc());
        frame->format = sound_.context->sample_fmt;
        frame->nb_samples = static_cast<int>(std::min(block, due - sample_count_));
        frame->pts = sample_count_;
        av_channel_layout_default(&frame->ch_layout, 2);
        check(av_frame_get_buffer(frame.get(), 0));
        const std::vector<float> mixed = recording_.sound->mix(sample_count_, frame->nb_samples);
        for (std::size_t i = 0; i < mixed.size(); ++i) {
            if (frame->format == AV_SAMPLE_FMT_S16)
                reinterpret_cast<std::int16_t*>(frame->data[0])[i] =
                    static_cast<std::int16_t>(std::lround(mixed[i] * INT16_MAX));
            if (frame->format == AV_SAMPLE_FMT_FLT) reinterpret_cast<float*>(frame->data[0])[i] = mixed[i];
            if (frame->format == AV_SAMPLE_FMT_FLTP)
                reinterpret_cast<float*>(frame->data[i % 2])[i / 2] = mixed[i];
        }
        encode(sound_, frame.get());
        sample_count_ += frame->nb_samples;
    }
    for (; subtitles_ != nullptr && subtitles_written_ < recording_.subtitles.size(); ++subtitles_written_) {
        const Subtitle& next = recording_.subtitles[subtitles_written_];
        if (next.times.low * sample_rate > static_cast<double>(due)) break;
        const std::string bytes =
            subtitle_packet(next.text, container_format_of(recording_.file).is_quicktime);
        const ffmpeg::Packet packet(av_packet_alloc());
        check(av_new_packet(packet.get(), static_cast<int>(bytes.size())));
        std::ranges::copy(bytes, packet->data);
        packet->dts = packet->pts = std::llround(1000 * next.times.low);
        packet->duration = std::llround(1000 * next.times.high) - packet->pts;
        packet->flags |= AV_PKT_FLAG_KEY;
        write(*packet, {1, 1000}, *subtitles_);
    }
}

void Container::encode(Track& track, const AVFrame* frame) {
    check(avcodec_send_frame(track.context.get(), frame));
    for (const ffmpeg::Packet packet(av_packet_alloc());;) {
        const int status = avcodec_receive_packet(track.context.get(), packet.get());
        if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return;
        check(status);
        if (&track == &video_ && segment_key_) {
            write_encoded(segment_.emplace_back(
                EncodedPacket{packet->pts, packet->flags, {packet->data, packet->data + packet->size}}));
            continue;
        }
        if (&track == &video_) packet->duration = 1;  // or the film is one frame short
        write(*packet, track.context->time_base, *track.stream);
    }
}

void Container::write(AVPacket& packet, AVRational time_base, const AVStream& stream) {
    packet.stream_index = stream.index;
    av_packet_rescale_ts(&packet, time_base, stream.time_base);
    check(av_interleaved_write_frame(output_.get(), &packet));
}

std::uint64_t Container::close() {
    write_sound_and_subtitles(true);
    if (video_.context) encode(video_, nullptr);
    if (sound_.context) encode(sound_, nullptr);
    check(av_write_trailer(output_.get()));
    if (recording_.file.codec() == Codec::gif) {
        // FFmpeg writes no comments in a GIF, so overwrite the trailer byte with a comment and a new trailer.
        const std::string comment = (recording_.title.substr(0, 200) + ", ") + program_name();
        const std::string block =
            "\x21\xFE" + std::string(1, static_cast<char>(comment.size())) + comment + std::string("\0;", 2);
        avio_seek(output_->pb, -1, SEEK_CUR);
        avio_write(output_->pb, reinterpret_cast<const unsigned char*>(block.data()),
                   static_cast<int>(block.size()));
    }
    avio_flush(output_->pb);
    check(output_->pb->error);
    check(avio_closep(&output_->pb));
    const File written = File::open(file_.draft_path());
    written.flush();
    return written.size();
}

}  // namespace oscar::recorder
