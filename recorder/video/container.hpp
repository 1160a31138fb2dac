#pragma once

#include <span>

#include "base/atomic_file.hpp"
#include "recorder/recorder.hpp"
#include "recorder/video/ffmpeg.hpp"

namespace oscar {

/// A film's file as it is being written, with its tracks.
class Container {
public:
    /// `crf` is the encoder's own measure of loss, where it has one.
    Container(const Recording& recording, double crf);

    void add_picture(const Image& picture);
    /// For a GIF: a byte for each pixel, and 256 colours as 0xAARRGGBB.
    void add_indexed_picture(std::span<const std::uint8_t> pixels, std::span<const std::uint32_t> palette);
    // See Recorder. It has no encoding until it is told to work in stretches.
    void work_in_stretches();
    const std::optional<std::string>& encoding() const { return encoding_; }
    std::string end_stretch();
    void copy_stretch(std::string_view bytes, std::int64_t frames);

    /// Gives its size in bytes.
    std::uint64_t close();
    void publish() { file_.publish(); }

private:
    struct Track {
        ffmpeg::Coder coder;
        AVStream* stream = nullptr;
    };

    struct Encoded {
        std::int64_t frame = 0;  ///< In its stretch.
        std::int32_t flags = 0;
        std::string bytes;

        void fields(auto& visit) { visit(frame, flags, bytes); }
    };

    static void free_output(AVFormatContext** output);
    void check(int status) const { ffmpeg::check(status, "cannot write the film", recording_.file.path); }
    ffmpeg::Coder make_encoder(const char* name) const;
    void open(Track& track, ffmpeg::Coder coder);
    ffmpeg::Coder make_video_encoder() const;
    void open_video();
    void write_encoded(const Encoded& encoded);
    void open_converter();
    void open_sound();
    void open_subtitles();
    void send_picture();
    /// Adds sound and subtitles as far as the pictures go.
    void catch_up(bool is_last);
    /// With null, drains the encoder.
    void encode(Track& track, const AVFrame* frame);
    void write(AVPacket& packet, AVRational time_base, const AVStream& stream);

    Recording recording_;
    double crf_;
    AtomicFile file_;
    ffmpeg::Owned<AVFormatContext, free_output> output_;
    Track video_;
    Track sound_;
    AVStream* subtitles_ = nullptr;
    ffmpeg::Converter converter_;
    ffmpeg::Frame picture_{av_frame_alloc()};
    std::int64_t pictures_ = 0;
    AVRational frame_time_{};
    std::optional<std::string> encoding_;
    std::vector<Encoded> stretch_;
    std::int64_t stretch_start_ = 0;
    std::int64_t packets_ = 0;
    std::int64_t samples_ = 0;
    std::size_t subtitles_written_ = 0;
};

}  // namespace oscar
