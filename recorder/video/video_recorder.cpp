#include <fmt/core.h>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "frameclerk/frame_clerk.hpp"
#include "recorder/video/container.hpp"
#include "recorder/video/gif_palette.hpp"
#include "stage/record_file.hpp"

namespace oscar::recorder {
namespace {

/// An encoder's scale of constant rate factors (CRF). Higher values lose more.
struct CrfScale {
    double best;     ///< The CRF at a quality of 100.
    double worst;    ///< The CRF at a quality of 0.
    double limit;    ///< The highest CRF that the encoder accepts.
    double halving;  ///< The increase in CRF that roughly halves the file's size.
};

CrfScale crf_scale_of(Codec codec) {
    return codec == Codec::vp9 ? CrfScale{15, 60, 63, 11}
                               : (codec == Codec::h265 ? CrfScale{14, 44, 51, 6} : CrfScale{12, 42, 51, 6});
}

double crf_of(const FilmFile& file) {
    const CrfScale scale = crf_scale_of(file.codec());
    return scale.worst + (scale.best - scale.worst) * file.quality.value_or(80) / 100;
}

class StreamingRecorder final : public Recorder {
public:
    explicit StreamingRecorder(const Recording& recording) : container_(recording, crf_of(recording.file)) {
        container_.enable_segments();
    }

    std::optional<std::string> segment_key(std::int64_t /*first*/) const override {
        return container_.segment_key();
    }
    std::string end_segment() override { return container_.end_segment(); }
    void copy_segment(std::string_view bytes, std::int64_t frames) override {
        container_.copy_segment(bytes, frames);
    }

    void record(const Image& frame) override { container_.add_picture(frame); }
    void finish() override {
        container_.close();
        container_.publish();
    }

private:
    Container container_;
};

/// Spools the frames to disk, for output that needs the whole film first: a GIF's palette, or a size limit.
class BufferedRecorder final : public Recorder {
public:
    /// Opens a trial container, so that a file which cannot be written fails at once.
    explicit BufferedRecorder(const Recording& recording) : recording_(recording) {
        const Container trial(recording, crf_of(recording.file));
    }

    void record(const Image& frame) override { frames_.add(frameclerk::packed_image(frame)); }
    void finish() override {
        if (recording_.file.megabytes) {
            write_with_size_limit(*recording_.file.megabytes * 1e6);
        } else {
            write_gif();
        }
    }

private:
    Image frame(std::size_t index) const {
        check_interrupt();
        if (std::optional<Image> image = frameclerk::unpacked_image(frames_[index])) return std::move(*image);
        throw Error("a frame in the temporary folder is damaged");
    }

    void write_gif() {
        const std::size_t samples = std::min<std::size_t>(frames_.size(), 40);
        GifPalette palette(samples, [&](std::size_t i) {
            return frame(i * (frames_.size() - 1) / std::max<std::size_t>(samples - 1, 1));
        });
        Container container(recording_, 0);
        for (std::size_t i = 0; i < frames_.size(); ++i)
            container.add_indexed_picture(palette.indexed(frame(i)), palette.colors());
        container.close();
        container.publish();
    }

    /// Encodes the film repeatedly, searching for the best quality that fits in `bytes`.
    void write_with_size_limit(double bytes) {
        constexpr int max_tries = 7;
        const CrfScale scale = crf_scale_of(recording_.file.codec());
        std::unique_ptr<Container> best;
        Range bracket{scale.best - 1, scale.limit + 1};  // the file is too large at `low`, fits at `high`
        double crf = crf_of(recording_.file) + scale.halving;
        for (int tries = 1;; ++tries) {
            auto container = std::make_unique<Container>(recording_, crf);
            for (std::size_t i = 0; i < frames_.size(); ++i) container->add_picture(frame(i));
            const double fraction = static_cast<double>(container->close()) / bytes;
            if (fraction > 1 && crf >= scale.limit)
                throw Error(
                    fmt::format("this film cannot be made smaller than {:.3g} MB", fraction * bytes / 1e6))
                    .at(recording_.file.recorder_span)
                    .hint("give the recorder a smaller `width=`");
            (fraction > 1 ? bracket.low : bracket.high) = crf;
            if (fraction <= 1) best = std::move(container);
            if (best &&
                ((fraction <= 1 && fraction > 0.9) || bracket.high - bracket.low <= 1 || tries >= max_tries))
                return best->publish();
            // Aim at 96% of the limit, with bolder steps while nothing fits. Bisect if the guess is not well
            // inside the bracket and both of its ends have been tried.
            const double guess =
                crf + scale.halving * std::log2(fraction / 0.96) * (tries > 2 && !best ? 3 : 1);
            crf = std::clamp(
                guess > bracket.low + 0.3 && guess < bracket.high - 0.3
                    ? guess
                    : (best && bracket.low >= scale.best ? (bracket.low + bracket.high) / 2 : guess),
                scale.best, scale.limit);
            if (!best && tries >= max_tries) crf = scale.limit;
        }
    }

    Recording recording_;
    RecordFile frames_;
};

}  // namespace

std::unique_ptr<Recorder> open_video_recorder(const Recording& recording, Notices& notices) {
    const Codec codec = recording.file.codec();
    const Size size = recording.size;
    Recording padded = recording;
    if (codec <= Codec::prores) padded.size = {size.width + size.width % 2, size.height + size.height % 2};
    if (padded.size != size) {
        constexpr std::array names{"H.264", "H.265", "VP9", "ProRes"};
        notices.note(Diagnostic(fmt::format("{} needs even sides, so {}x{} is padded to {}x{}",
                                            names.at(static_cast<std::size_t>(codec)), size.width,
                                            size.height, padded.size.width, padded.size.height))
                         .in_file(recording.file.path));
    }
    if (codec == Codec::gif && recording.fps > 50)
        notices.warn(Diagnostic("browsers slow a GIF of more than 50 frames a second down")
                         .in_file(recording.file.path)
                         .hint("give its RECORDER `every= 2`"));
    if (codec == Codec::gif || recording.file.megabytes) return std::make_unique<BufferedRecorder>(padded);
    return std::make_unique<StreamingRecorder>(padded);
}
OSCAR_LATE_EXPORT(open_video_recorder);

}  // namespace oscar::recorder
