#include "app/filming.hpp"

#include "app/draw_ahead.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "recorder/cut.hpp"
#include "renderers/renderers.hpp"

namespace oscar {
namespace {

using ShotOf = std::function<Shot(std::int64_t)>;

class PictureKeeper final : public Recorder {
public:
    void record(const Image& frame) override { picture = frame; }
    void finish() override {}

    Image picture;
};

FrameCounts shoot(const Filming& filming, std::int64_t frames, const ShotOf& shot_of, Recorder& recorder) {
    FrameClerk clerk(filming.ahead != nullptr ? filming.ahead->frames_folder() : filming.line.frames_folder(),
                     filming.session.director.notices);
    Pipeline pipeline{filming.session.geometry, clerk, make_renderer};
    filming.console.start_progress(frames, Console::Clock::now());
    if (!filming.line.quiet && frames > 1) {
        pipeline.on_progress = [&](const FrameCounts& so_far) {
            filming.console.show_progress(so_far.rendered + so_far.reused, Console::Clock::now());
        };
    }
    const FrameCounts counts = pipeline.run(frames, shot_of, recorder);
    const std::int64_t early =
        filming.ahead != nullptr ? std::min(filming.ahead->frames_drawn(), counts.reused) : 0;
    return {counts.rendered + early, counts.reused - early};
}

FrameCounts write(const Filming& filming, const Recording& recording, const ShotOf& shot_of) {
    const auto now = Console::Clock::now();
    const auto started = filming.ahead != nullptr ? filming.ahead->began.value_or(now) : now;
    const FrameCounts counts = shoot(filming, recording.frames, shot_of,
                                     *open_recorder(recording, filming.session.director.notices));
    if (filming.line.quiet) return counts;
    filming.console.tell(fmt::format("wrote {}: {} ({} drawn, {} reused) in {:.1f} s\n", recording.path,
                                     counted(recording.frames, "frame"), counts.rendered, counts.reused,
                                     std::chrono::duration<double>(Console::Clock::now() - started).count()));
    return counts;
}

}  // namespace

FrameCounts Filming::write_film(const std::string& path) const {
    const Cut cut(session.production.reels, session.director.notices);
    return write(*this, {path, cut.size(), cut.fps(), cut.frames(), line.threads},
                 [&](std::int64_t frame) { return cut.shot(static_cast<double>(frame)); });
}

FrameCounts Filming::write_picture(const Shot& shot, const std::string& path) const {
    return write(*this, {.path = path, .size = shot.settings.size, .threads = line.threads},
                 [&](std::int64_t) { return shot; });
}

Image Filming::draw(const Shot& shot) const {
    PictureKeeper keeper;
    shoot(*this, 1, [&](std::int64_t) { return shot; }, keeper);
    return std::move(keeper.picture);
}

}  // namespace oscar
