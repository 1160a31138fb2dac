#include "recorder/recorder.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
#include "base/late_library.hpp"
#include "base/run_files.hpp"
#include "base/written_files.hpp"
#include "recorder/pixels.hpp"

namespace oscar {
namespace {

/// Adapts the film to one output file: drops frames, scales them down and converts their alpha.
class Feed {
public:
    Feed(Recording recording, Notices& notices)
        : every_(recording.file.every), is_transparent_(recording.is_transparent) {
        const FilmFile& file = recording.file;
        if (file.width && *file.width > recording.size.width)
            notices.note(Diagnostic("the film is only " + std::to_string(recording.size.width) +
                                    " pixels wide, and is not scaled up")
                             .at(file.recorder));
        if (file.width && *file.width < recording.size.width) {
            const int unit = file.codec() < Codec::ffv1 ? 2 : 1;
            recording.size = {
                *file.width,
                std::max(static_cast<int>(std::lround(*file.width / recording.size.aspect() / unit)), 1) *
                    unit};
        }
        if (is_transparent_ && !file.has_alpha())
            notices.note(Diagnostic("this format has no transparency, so the film is laid on white")
                             .in_file(file.path));
        if (recording.sound && !file.has_tracks() && recording.frames > 1)
            notices.note(Diagnostic("this format has no sound").in_file(file.path));
        recording.is_transparent = keeps_alpha_ = is_transparent_ && file.has_alpha();
        recording.fps /= every_;
        recording.frames = (recording.frames + every_ - 1) / every_;
        size_ = recording.size;
        if (file.codec() != Codec::png) {
            claim_output(file.path, "the film");
            recorder_ = OSCAR_LATE("video", open_video_recorder)(recording, notices);
            return;
        }
        recorder_ = open_png_recorder(recording);
        if (!recording.is_still)
            afterwards_ = [path = file.path, frames = recording.frames, &notices] {
                warn_of_next_number(path, frames, notices);
            };
    }

    void record(const Image& frame) {
        if (offered_++ % every_ != 0) return;
        if (frame.size == size_ && !is_transparent_) return recorder_->record(frame);
        Image own = frame.size == size_ ? frame : scaled_down(frame, size_);
        recorder_->record(keeps_alpha_ ? with_straight_alpha(std::move(own)) : on_white(std::move(own)));
    }
    void finish() {
        recorder_->finish();
        if (afterwards_) afterwards_();
    }

    std::optional<std::string> encoding(std::int64_t first) const {
        const std::optional<std::string> own = recorder_->encoding(first);
        return own ? std::optional(to_bytes(*own, every_, first % every_, is_transparent_)) : std::nullopt;
    }

    std::string end_stretch() { return recorder_->end_stretch(); }

    void copy_stretch(std::string_view bytes, std::int64_t frames) {
        const auto taken = [&] { return (offered_ + every_ - 1) / every_; };
        const std::int64_t before = taken();
        offered_ += frames;
        recorder_->copy_stretch(bytes, taken() - before);
    }

private:
    int every_;
    bool is_transparent_;
    bool keeps_alpha_ = false;
    Size size_;
    std::int64_t offered_ = 0;
    std::unique_ptr<Recorder> recorder_;
    std::function<void()> afterwards_;
};

class Recorders final : public Recorder {
public:
    void record(const Image& frame) override {
        for (Feed& feed : feeds) feed.record(frame);
    }
    void finish() override {
        for (Feed& feed : feeds) feed.finish();
    }

    std::optional<std::string> encoding(std::int64_t first) const override {
        std::string all;
        for (const Feed& feed : feeds) {
            const std::optional<std::string> own = feed.encoding(first);
            if (!own) return std::nullopt;
            all += *own;
        }
        return all;
    }

    std::string end_stretch() override {
        std::vector<std::string> parts(feeds.size());
        std::ranges::transform(feeds, parts.begin(), &Feed::end_stretch);
        return to_bytes(parts);
    }

    void copy_stretch(std::string_view bytes, std::int64_t frames) override {
        const auto parts = from_bytes<std::vector<std::string>>(bytes);
        for (std::size_t i = 0; i < feeds.size(); ++i) feeds[i].copy_stretch(parts.at(i), frames);
    }

    std::vector<Feed> feeds;
};

}  // namespace

const char* program_name() {
    return "OSCAR " OSCAR_VERSION;
}

void check_output_name(const std::string& path) {
    FilmFile{path}.codec();
}

std::unique_ptr<Recorder> open_recorders(const std::vector<Recording>& recordings, Notices& notices) {
    auto all = std::make_unique<Recorders>();
    std::set<std::string> paths;
    for (const Recording& recording : recordings) {
        if (!paths.insert(real_path(recording.file.path)).second)
            throw Error("two recorders write `" + recording.file.path + "`").at(recording.file.recorder);
        remove_abandoned_drafts(recording.file.path);
        all->feeds.emplace_back(recording, notices);
    }
    return all;
}

}  // namespace oscar
