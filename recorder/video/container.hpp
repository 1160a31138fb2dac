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
    /// Gives its size in bytes.
    std::uint64_t close();
    void publish() { file_.publish(); }

private:
    struct Track {
        ffmpeg::Coder coder;
        AVStream* stream = nullptr;
    };

    static void free_output(AVFormatContext** output);
    void check(int status) const { ffmpeg::check(status, "cannot write the film", recording_.file.path); }
    ffmpeg::Coder make_encoder(const char* name) const;
    void open(Track& track, ffmpeg::Coder coder);
    void open_video(double crf);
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
    AtomicFile file_;
    ffmpeg::Owned<AVFormatContext, free_output> output_;
    Track video_;
    Track sound_;
    AVStream* subtitles_ = nullptr;
    ffmpeg::Converter converter_;
    ffmpeg::Frame picture_{av_frame_alloc()};
    std::int64_t pictures_ = 0;
    std::int64_t samples_ = 0;
    std::size_t subtitles_written_ = 0;
};

}  // namespace oscar
