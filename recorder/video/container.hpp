#pragma once

// Encodes and muxes the video, sound and subtitle tracks of one output file with FFmpeg.

#include <span>

#include "base/atomic_file.hpp"
#include "recorder/recorder.hpp"
#include "recorder/video/ffmpeg.hpp"

namespace oscar::recorder {

class Container {
public:
    /// `crf` is the constant rate factor, for the encoders that have one.
    Container(const Recording& recording, double crf);

    void add_picture(const Image& picture);
    /// For a GIF: a palette index for each pixel, and 256 colours as 0xAARRGGBB.
    void add_indexed_picture(std::span<const std::uint8_t> pixels, std::span<const std::uint32_t> palette);

    // A segment is a run of frames encoded independently, so that it can be cached; see Recorder. There is a
    // segment key only after `enable_segments`, and only for opaque H.264, H.265 and VP9.
    void enable_segments();
    const std::optional<std::string>& segment_key() const { return segment_key_; }
    std::string end_segment();
    void copy_segment(std::string_view bytes, std::int64_t frames);

    /// Finishes the file, and returns its size in bytes.
    std::uint64_t close();
    /// Moves the closed file from its temporary path to its final one.
    void publish() { file_.publish(); }

private:
    struct Track {
        ffmpeg::CodecContext context;
        AVStream* stream = nullptr;
    };

    struct EncodedPacket {
        std::int64_t frame = 0;  ///< Counted from the start of its segment.
        std::int32_t flags = 0;
        std::string bytes;

        void fields(auto& visit) { visit(frame, flags, bytes); }
    };

    static void free_output(AVFormatContext** output);
    void check(int status) const { ffmpeg::check(status, "cannot write the film", recording_.file.path); }
    ffmpeg::CodecContext make_encoder(const char* name) const;
    void open(Track& track, ffmpeg::CodecContext context);
    ffmpeg::CodecContext make_video_encoder() const;
    void open_video();
    void write_encoded(const EncodedPacket& encoded);
    void open_converter();
    void open_sound();
    void open_subtitles();
    void send_picture();
    /// Writes sound and subtitles up to the time of the last picture.
    void write_sound_and_subtitles(bool is_last);
    /// A null `frame` drains the encoder.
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
    std::int64_t picture_count_ = 0;
    AVRational frame_time_{};
    std::optional<std::string> segment_key_;
    std::vector<EncodedPacket> segment_;
    std::int64_t segment_start_ = 0;  ///< The first frame of the current segment.
    std::int64_t packet_count_ = 0;   ///< Video packets written in segments, for the decoding timestamps.
    std::int64_t sample_count_ = 0;   ///< Stereo sound samples encoded so far.
    std::size_t subtitles_written_ = 0;
};

}  // namespace oscar::recorder
