#include "recorder/pipeline.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <deque>

#include <utility>
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "recorder/caption_painter.hpp"

namespace oscar {
namespace {

struct Frame {
    Shot shot;
    Renderer* renderer = nullptr;
    Digest key;
    /// Shared with any recent frame that has the same key, and filled in by the first of them.
    std::shared_ptr<std::optional<Image>> picture;
    bool is_repeat = false;
    bool was_drawn = false;
    std::vector<GeometryPtr> geometry;
};

using FramePtr = std::shared_ptr<Frame>;

class Shooting {
public:
    explicit Shooting(Pipeline& pipeline) : pipeline_(pipeline) {}

    /// Enough to keep every stage busy. Drawing one frame uses all cores by itself.
    const std::size_t frames_under_way = std::clamp<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) + 1, 2, 4);
    FrameCounts counts;

    FramePtr plan(Shot shot) {
        std::unique_ptr<Renderer>& renderer = pipeline_.renderers[shot.settings.renderer];
        if (!renderer) renderer = pipeline_.make_renderer(shot.settings.renderer);
        auto frame = std::make_shared<Frame>(Frame{.shot = std::move(shot), .renderer = renderer.get()});
        frame->key = frame_key(frame->shot, pipeline_.geometry, renderer->version());
        // The clerk cannot know of a frame that is still under way.
        const auto twin = std::find_if(recent_.begin(), recent_.end(),
                                       [&](const auto& other) { return other.first == frame->key; });
        frame->is_repeat = twin != recent_.end();
        frame->picture = frame->is_repeat ? twin->second : std::make_shared<std::optional<Image>>();
        recent_.emplace_front(frame->key, frame->picture);
        if (recent_.size() > frames_under_way) recent_.pop_back();
        return frame;
    }

    void fetch(Frame& frame) const {
        if (frame.is_repeat) return;
        *frame.picture = pipeline_.clerk.find(frame.key);
        if (*frame.picture) return;
        for (const Instance& instance : frame.shot.instances)
            frame.geometry.push_back(pipeline_.geometry.build(instance.geometry));
    }

    void draw(Frame& frame) {
        if (frame.is_repeat || *frame.picture) return;
        *frame.picture = frame.renderer->draw(frame.shot, frame.geometry);
        frame.was_drawn = true;
        last_geometry_ = std::exchange(frame.geometry, {});
    }

    void store(const Frame& frame) const {
        if (frame.was_drawn) pipeline_.clerk.keep(frame.key, frame.picture->value());
    }

    void record(const Frame& frame, Recorder& recorder) {
        if (frame.shot.captions.empty()) {
            recorder.record(frame.picture->value());
        } else {
            Image captioned = frame.picture->value();
            if (!painter_) painter_ = OSCAR_LATE("text", make_caption_painter)();
            painter_->paint(frame.shot.captions, captioned);
            recorder.record(captioned);
        }
        ++(frame.was_drawn ? counts.rendered : counts.reused);
        if (pipeline_.on_progress) pipeline_.on_progress(counts);
    }

private:
    Pipeline& pipeline_;
    std::deque<std::pair<Digest, std::shared_ptr<std::optional<Image>>>> recent_;
    std::vector<GeometryPtr> last_geometry_;  ///< Held so that the cache finds it, however large it is.
    std::unique_ptr<CaptionPainter> painter_;
};

auto stage(tbb::filter_mode mode, auto work) {
    return tbb::make_filter<FramePtr, FramePtr>(mode, [work](FramePtr frame) {
        check_interrupt();
        work(*frame);
        return frame;
    });
}

}  // namespace

FrameCounts Pipeline::run(std::int64_t frames, const std::function<Shot(std::int64_t)>& shot_of,
                          Recorder& recorder) {
    using enum tbb::filter_mode;
    Shooting run(*this);
    std::int64_t next = 0;
    const auto source = tbb::make_filter<void, FramePtr>(serial_in_order, [&](tbb::flow_control& flow) {
        if (next < frames) return run.plan(shot_of(next++));
        flow.stop();
        return FramePtr();
    });
    tbb::parallel_pipeline(run.frames_under_way,
                           source & stage(parallel, [&](Frame& frame) { run.fetch(frame); }) &
                               stage(serial_in_order, [&](Frame& frame) { run.draw(frame); }) &
                               stage(parallel, [&](Frame& frame) { run.store(frame); }) &
                               tbb::make_filter<FramePtr, void>(serial_in_order, [&](const FramePtr& frame) {
                                   run.record(*frame, recorder);
                               }));
    check_interrupt();
    recorder.finish();
    return run.counts;
}

}  // namespace oscar
