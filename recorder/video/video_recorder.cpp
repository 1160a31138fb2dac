#include <fmt/core.h>

#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "frameclerk/frame_clerk.hpp"
#include "recorder/video/container.hpp"
#include "recorder/video/gif_palette.hpp"
#include "stage/record_file.hpp"

namespace oscar {
namespace {

/// An encoder's scale of constant rate factors (CRF). Higher values lose more.
struct Loss {
    double best;     ///< The CRF at a quality of 100.
    double worst;    ///< The CRF at a quality of 0.
    double limit;    ///< The highest CRF that the encoder accepts.
    double halving;  ///< The increase in CRF that roughly halves the file's size.
};

Loss loss_of(Codec codec) {
    return codec == Codec::vp9 ? Loss{15, 60, 63, 11}
                               : (codec == Codec::h265 ? Loss{14, 44, 51, 6} : Loss{12, 42, 51, 6});
}

double crf_of(const FilmFile& file) {
    const Loss loss = loss_of(file.codec());
    return loss.worst + (loss.best - loss.worst) * file.quality.value_or(80) / 100;
}

class DirectRecorder final : public Recorder {
public:
    explicit DirectRecorder(const Recording& recording) : container_(recording, crf_of(recording.file)) {
        container_.work_in_stretches();
    }

    std::optional<std::string> encoding(std::int64_t /*first*/) const override {
        return container_.encoding();
    }
    std::string end_stretch() override { return container_.end_stretch(); }
    void copy_stretch(std::string_view bytes, std::int64_t frames) override {
        container_.copy_stretch(bytes, frames);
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
class PatientRecorder final : public Recorder {
public:
    /// Opens a trial container, so that a file which cannot be written fails at once.
    explicit PatientRecorder(const Recording& recording) : recording_(recording) {
        const Container trial(recording, crf_of(recording.file));
    }

    void record(const Image& frame) override { frames_.add(packed_image(frame)); }
    void finish() override {
        if (recording_.file.megabytes) {
            write_within(*recording_.file.megabytes * 1e6);
        } else {
            write_gif();
        }
    }

private:
    Image frame(std::size_t index) const {
        check_interrupt();
        if (std::optional<Image> image = unpacked_image(frames_[index])) return std::move(*image);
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
    void write_within(double bytes) {
        constexpr int most_tries = 7;
        const Loss loss = loss_of(recording_.file.codec());
        std::unique_ptr<Container> best;
        Range open{loss.best - 1, loss.limit + 1};  // `low` is too large a file, and `high` fits
        double crf = crf_of(recording_.file) + loss.halving;
        for (int tries = 1;; ++tries) {
            auto container = std::make_unique<Container>(recording_, crf);
            for (std::size_t i = 0; i < frames_.size(); ++i) container->add_picture(frame(i));
            const double share = static_cast<double>(container->close()) / bytes;
            if (share > 1 && crf >= loss.limit)
                throw Error(
                    fmt::format("this film cannot be made smaller than {:.3g} MB", share * bytes / 1e6))
                    .at(recording_.file.recorder)
                    .hint("give the recorder a smaller `width=`");
            (share > 1 ? open.low : open.high) = crf;
            if (share <= 1) best = std::move(container);
            if (best && ((share <= 1 && share > 0.9) || open.high - open.low <= 1 || tries >= most_tries))
                return best->publish();
            const double guess = crf + loss.halving * std::log2(share / 0.96) * (tries > 2 && !best ? 3 : 1);
            crf = std::clamp(guess > open.low + 0.3 && guess < open.high - 0.3
                                 ? guess
                                 : (best && open.low >= loss.best ? (open.low + open.high) / 2 : guess),
                             loss.best, loss.limit);
            if (!best && tries >= most_tries) crf = loss.limit;
        }
    }

    Recording recording_;
    RecordFile frames_;
};

}  // namespace

std::unique_ptr<Recorder> open_video_recorder(const Recording& recording, Notices& notices) {
    const Codec codec = recording.file.codec();
    const Size size = recording.size;
    Recording even = recording;
    if (codec <= Codec::prores) even.size = {size.width + size.width % 2, size.height + size.height % 2};
    if (even.size != size) {
        constexpr std::array names{"H.264", "H.265", "VP9", "ProRes"};
        notices.note(Diagnostic(fmt::format("{} needs even sides, so {}x{} is padded to {}x{}",
                                            names.at(static_cast<std::size_t>(codec)), size.width,
                                            size.height, even.size.width, even.size.height))
                         .in_file(recording.file.path));
    }
    if (codec == Codec::gif && recording.fps > 50)
        notices.warn(Diagnostic("browsers slow a GIF of more than 50 frames a second down")
                         .in_file(recording.file.path)
                         .hint("give its RECORDER `every= 2`"));
    if (codec == Codec::gif || recording.file.megabytes) return std::make_unique<PatientRecorder>(even);
    return std::make_unique<DirectRecorder>(even);
}
OSCAR_LATE_EXPORT(open_video_recorder);

}  // namespace oscar
