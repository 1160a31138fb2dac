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

namespace oscar::recorder {
namespace {

/// Adapts the film to one output file: drops frames, scales them down and converts their alpha.
class OutputStream {
public:
    OutputStream(Recording recording, Notices& notices)
        : every_(recording.file.frame_stride), is_transparent_(recording.is_transparent) {
        const FilmFile& file = recording.file;
        if (file.width && *file.width > recording.size.width)
            notices.note(Diagnostic("the film is only " + std::to_string(recording.size.width) +
                                    " pixels wide, and is not scaled up")
                             .at(file.recorder_span));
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
            on_finish_ = [path = file.path, frames = recording.frames, &notices] {
                warn_of_next_number(path, frames, notices);
            };
    }

    void record(const Image& frame) {
        if (frames_seen_++ % every_ != 0) return;
        if (frame.size == size_ && !is_transparent_) return recorder_->record(frame);
        Image own = frame.size == size_ ? frame : scaled_down(frame, size_);
        recorder_->record(keeps_alpha_ ? with_straight_alpha(std::move(own)) : on_white(std::move(own)));
    }
    void finish() {
        recorder_->finish();
        if (on_finish_) on_finish_();
    }

    std::optional<std::string> segment_key(std::int64_t first) const {
        const std::optional<std::string> own = recorder_->segment_key(first);
        return own ? std::optional(to_bytes(*own, every_, first % every_, is_transparent_)) : std::nullopt;
    }

    std::string end_segment() { return recorder_->end_segment(); }

    void copy_segment(std::string_view bytes, std::int64_t frames) {
        const auto taken = [&] { return (frames_seen_ + every_ - 1) / every_; };
        const std::int64_t before = taken();
        frames_seen_ += frames;
        recorder_->copy_segment(bytes, taken() - before);
    }

private:
    int every_;
    bool is_transparent_;
    bool keeps_alpha_ = false;
    Size size_;
    std::int64_t frames_seen_ = 0;
    std::unique_ptr<Recorder> recorder_;
    std::function<void()> on_finish_;
};

class MultiRecorder final : public Recorder {
public:
    void record(const Image& frame) override {
        for (OutputStream& output : outputs) output.record(frame);
    }
    void finish() override {
        for (OutputStream& output : outputs) output.finish();
    }

    std::optional<std::string> segment_key(std::int64_t first) const override {
        std::string all;
        for (const OutputStream& output : outputs) {
            const std::optional<std::string> own = output.segment_key(first);
            if (!own) return std::nullopt;
            all += *own;
        }
        return all;
    }

    std::string end_segment() override {
        std::vector<std::string> parts(outputs.size());
        std::ranges::transform(outputs, parts.begin(), &OutputStream::end_segment);
        return to_bytes(parts);
    }

    void copy_segment(std::string_view bytes, std::int64_t frames) override {
        const auto parts = from_bytes<std::vector<std::string>>(bytes);
        for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].copy_segment(parts.at(i), frames);
    }

    std::vector<OutputStream> outputs;
};

}  // namespace

const char* program_name() {
    return "OSCAR " OSCAR_VERSION;
}

void check_output_name(const std::string& path) {
    FilmFile{path}.codec();
}

std::unique_ptr<Recorder> open_recorders(const std::vector<Recording>& recordings, Notices& notices) {
    auto all = std::make_unique<MultiRecorder>();
    std::set<std::string> paths;
    for (const Recording& recording : recordings) {
        if (!paths.insert(real_path(recording.file.path)).second)
            throw Error("two recorders write `" + recording.file.path + "`").at(recording.file.recorder_span);
        remove_abandoned_drafts(recording.file.path);
        all->outputs.emplace_back(recording, notices);
    }
    return all;
}

}  // namespace oscar::recorder
