#include "recorder/pipeline.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <deque>

#include <utility>
#include "base/interrupt.hpp"
#include "recorder/compositor.hpp"

namespace oscar {
namespace {

/// The 3D picture of one pane.
struct Drawing {
    const Shot& shot;
    Renderer* renderer = nullptr;
    Digest key;
    /// Shared with any recent frame that has the same key, and filled in by the first of them.
    std::shared_ptr<std::optional<Image>> picture;
    bool is_repeat = false;
    bool was_drawn = false;
    std::vector<GeometryPtr> geometry;
};

struct Frame {
    Composition composition;
    std::vector<Drawing> drawings;
};
using FramePtr = std::shared_ptr<Frame>;

class Shooting {
public:
    explicit Shooting(Pipeline& pipeline) : pipeline_(pipeline), compositor_(pipeline.notices) {}

    /// Enough to keep every stage busy. Drawing one frame uses all cores by itself.
    const std::size_t frames_under_way = std::clamp<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) + 1, 2, 4);
    FrameCounts counts;

    FramePtr plan(Composition composition) {
        auto frame = std::make_shared<Frame>(Frame{std::move(composition)});
        for (Layer& layer : frame->composition.layers) {
            for (Pane& pane : layer.panes) {
                if (pane.shot) pane.picture = frame->drawings.emplace_back(plan(*pane.shot)).picture;
            }
        }
        while (recent_.size() > frames_under_way * std::max<std::size_t>(frame->drawings.size(), 1))
            recent_.pop_back();
        return frame;
    }

    Drawing plan(const Shot& shot) {
        std::unique_ptr<Renderer>& renderer = pipeline_.renderers[shot.settings.renderer];
        if (!renderer) renderer = pipeline_.make_renderer(shot.settings.renderer, pipeline_.geometry);
        renderer->warn_of(shot);
        Drawing drawing{.shot = shot,
                        .renderer = renderer.get(),
                        .key = frame_key(shot, pipeline_.geometry, renderer->version(shot))};
        // The clerk cannot know of a frame that is still under way.
        const auto twin = std::find_if(recent_.begin(), recent_.end(),
                                       [&](const auto& other) { return other.first == drawing.key; });
        drawing.is_repeat = twin != recent_.end();
        drawing.picture = drawing.is_repeat ? twin->second : std::make_shared<std::optional<Image>>();
        recent_.emplace_front(drawing.key, drawing.picture);
        return drawing;
    }

    void fetch(Drawing& drawing) const {
        if (drawing.is_repeat) return;
        *drawing.picture = pipeline_.clerk.find(drawing.key);
        if (*drawing.picture) return;
        for (const Instance& instance : drawing.shot.instances)
            drawing.geometry.push_back(pipeline_.geometry.build(instance.geometry));
    }

    void draw(Drawing& drawing) {
        if (drawing.is_repeat || *drawing.picture) return;
        *drawing.picture = drawing.renderer->draw(drawing.shot, drawing.geometry);
        drawing.was_drawn = true;
        last_geometry_ = std::exchange(drawing.geometry, {});
    }

    void store(const Drawing& drawing) const {
        if (drawing.was_drawn) pipeline_.clerk.keep(drawing.key, drawing.picture->value());
    }

    void record(const Frame& frame, Recorder& recorder) {
        recorder.record(compositor_.compose(frame.composition));
        for (const Drawing& drawing : frame.drawings) ++(drawing.was_drawn ? counts.rendered : counts.reused);
        ++counts.frames;
        if (pipeline_.on_progress) pipeline_.on_progress(counts);
    }

private:
    Pipeline& pipeline_;
    std::deque<std::pair<Digest, std::shared_ptr<std::optional<Image>>>> recent_;
    std::vector<GeometryPtr> last_geometry_;  ///< Held so that the cache finds it, however large it is.
    Compositor compositor_;
};

auto stage(tbb::filter_mode mode, auto work) {
    return tbb::make_filter<FramePtr, FramePtr>(mode, [work](FramePtr frame) {
        check_interrupt();
        for (Drawing& drawing : frame->drawings) work(drawing);
        return frame;
    });
}

}  // namespace

FrameCounts Pipeline::run(std::int64_t frames, const std::function<Composition(std::int64_t)>& frame_of,
                          Recorder& recorder) {
    using enum tbb::filter_mode;
    Shooting run(*this);
    std::int64_t next = 0;
    const auto source = tbb::make_filter<void, FramePtr>(serial_in_order, [&](tbb::flow_control& flow) {
        if (next < frames) return run.plan(frame_of(next++));
        flow.stop();
        return FramePtr();
    });
    tbb::parallel_pipeline(run.frames_under_way,
                           source & stage(parallel, [&](Drawing& one) { run.fetch(one); }) &
                               stage(serial_in_order, [&](Drawing& one) { run.draw(one); }) &
                               stage(parallel, [&](Drawing& one) { run.store(one); }) &
                               tbb::make_filter<FramePtr, void>(serial_in_order, [&](const FramePtr& frame) {
                                   run.record(*frame, recorder);
                               }));
    check_interrupt();
    recorder.finish();
    return run.counts;
}

}  // namespace oscar
