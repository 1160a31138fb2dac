#include "engine/shooting/pipeline.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "geometry/shapes/level_of_detail.hpp"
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
    bool is_kept = false;
    std::vector<GeometryPtr> geometry;
    std::optional<Shot> coarser;

    const Shot& drawn() const { return coarser ? *coarser : shot; }
};

struct Frame {
    Composition composition;
    std::vector<Drawing> drawings;
    const FilmRecord::Stretch* ends = nullptr;
    /// Then it stands for all of that stretch, which has so many pictures.
    std::optional<std::string> encoded;
    std::size_t pictures = 0;
};

class CallingRecorder final : public Recorder {
public:
    explicit CallingRecorder(const std::function<void(const Image&)>& take) : take_(take) {}

    void record(const Image& frame) override { take_(frame); }
    void finish() override {}

private:
    const std::function<void(const Image&)>& take_;
};
using FramePtr = std::unique_ptr<Frame>;

class Shooting {
public:
    Shooting(Pipeline& pipeline, const FilmRecord* film)
        : pipeline_(pipeline), film_(film), compositor_(pipeline.notices) {}

    /// Enough to keep every stage busy. Drawing one frame uses all cores by itself.
    const std::size_t frames_under_way = std::clamp<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) + 1, 2, 4);
    FrameCounts counts;

    /// Null after the last.
    FramePtr next(std::int64_t frames, const FrameOf& frame_of) {
        if (next_frame_ == frames) return nullptr;
        if (film_ == nullptr) return plan(frame_of(next_frame_++));
        const FilmRecord::Stretch& stretch = film_->stretches[next_stretch_];
        FramePtr frame = next_frame_ == stretch.first ? copy(stretch) : nullptr;
        if (!frame) frame = plan(frame_of(next_frame_++));
        if (next_frame_ == stretch.first + stretch.count) frame->ends = &film_->stretches[next_stretch_++];
        return frame;
    }

    /// Null unless the clerk has it.
    FramePtr copy(const FilmRecord::Stretch& stretch) {
        auto frame = std::make_unique<Frame>(
            Frame{.encoded = stretch.key ? pipeline_.clerk.find_stretch(*stretch.key) : std::nullopt});
        if (!frame->encoded) return nullptr;
        next_frame_ += stretch.count;
        // Its pictures count as used, since an edit nearby will need them.
        for (; next_picture_ < film_->pictures.size() && film_->pictures[next_picture_].frame < next_frame_;
             ++frame->pictures)
            pipeline_.clerk.has(film_->pictures[next_picture_++].key);
        return frame;
    }

    FramePtr plan(Composition composition) {
        auto frame = std::make_unique<Frame>(Frame{std::move(composition)});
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
        Renderer& renderer = pipeline_.renderer_for(shot);
        const bool is_planned = film_ != nullptr && !film_->pictures.empty();
        Drawing drawing{.shot = shot,
                        .renderer = &renderer,
                        .key = is_planned ? film_->pictures[next_picture_++].key
                                          : frame_key(shot, pipeline_.geometry, renderer.version(shot))};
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
        if (pipeline_.drawn_elsewhere) *drawing.picture = pipeline_.drawn_elsewhere(drawing.key);
        drawing.was_drawn = drawing.is_kept = drawing.picture->has_value();
        if (!drawing.is_kept) *drawing.picture = pipeline_.clerk.find(drawing.key);
        if (*drawing.picture) return;
        drawing.coarser = with_less_detail(drawing.shot);
        for (const Instance& instance : drawing.drawn().instances)
            drawing.geometry.push_back(pipeline_.geometry.build(instance.geometry));
    }

    void draw(Drawing& drawing) {
        if (drawing.is_repeat || *drawing.picture) return;
        *drawing.picture = drawing.renderer->draw(drawing.drawn(), drawing.geometry);
        drawing.was_drawn = true;
        last_geometry_ = std::exchange(drawing.geometry, {});
    }

    void store(const Drawing& drawing) const {
        if (drawing.was_drawn && !drawing.is_kept)
            pipeline_.clerk.keep(drawing.key, drawing.picture->value());
    }

    void record(const Frame& frame, Recorder& recorder) {
        if (frame.encoded) {
            recorder.copy_stretch(*frame.encoded, frame.ends->count);
            counts += {.reused = static_cast<std::int64_t>(frame.pictures), .frames = frame.ends->count};
        } else {
            recorder.record(compositor_.compose(frame.composition));
            ++counts.frames;
            const std::string encoded = frame.ends != nullptr ? recorder.end_stretch() : "";
            if (frame.ends != nullptr && frame.ends->key) {
                check_relied_files(pipeline_.notices);
                pipeline_.clerk.keep_stretch(*frame.ends->key, encoded);
            }
        }
        for (const Drawing& drawing : frame.drawings) {
            if (drawing.was_drawn) pipeline_.drawn.push_back(counts.rendered + counts.reused);
            ++(drawing.was_drawn ? counts.rendered : counts.reused);
        }
        if (pipeline_.on_progress) pipeline_.on_progress(counts);
    }

private:
    Pipeline& pipeline_;
    const FilmRecord* film_;
    std::int64_t next_frame_ = 0;
    std::size_t next_stretch_ = 0;
    std::size_t next_picture_ = 0;
    std::deque<std::pair<Digest, std::shared_ptr<std::optional<Image>>>> recent_;
    std::vector<GeometryPtr> last_geometry_;  ///< Held so that the cache finds it, however large it is.
    Compositor compositor_;
};

auto stage(tbb::filter_mode mode, auto work) {
    return tbb::make_filter<FramePtr*, FramePtr*>(mode, [work, files = RunFiles::current()](FramePtr* frame) {
        const RunFiles::Active for_run(files);
        check_interrupt();
        for (Drawing& drawing : (*frame)->drawings) work(drawing);
        return frame;
    });
}

}  // namespace

Shot shot_of(const FilmRecord& film, std::size_t picture, const FrameOf& frame_of) {
    const std::int64_t number = film.pictures[picture].frame;
    std::size_t place = film.first_picture_of(number);
    for (Layer& layer : frame_of(number).layers) {
        for (Pane& pane : layer.panes) {
            if (!pane.shot || place++ != picture) continue;
            pane.shot->overlays.clear();
            return std::move(*pane.shot);
        }
    }
    throw std::logic_error("a frame has fewer pictures than were planned");
}

Renderer& Pipeline::renderer_for(const Shot& shot) {
    std::unique_ptr<Renderer>& renderer = renderers[shot.settings.renderer];
    if (!renderer) renderer = make_renderer(shot.settings.renderer, geometry);
    renderer->warn_of(shot);
    return *renderer;
}

FrameCounts Pipeline::draw_each(std::int64_t count, const std::function<Shot(std::int64_t)>& shot_at,
                                const std::function<void(const Image&)>& take) {
    CallingRecorder recorder(take);
    return run(count, [&](std::int64_t i) { return Composition::of(shot_at(i)); }, recorder);
}

FrameCounts Pipeline::run(std::int64_t frames, const FrameOf& frame_of, Recorder& recorder,
                          const FilmRecord* film) {
    using enum tbb::filter_mode;
    Shooting run(*this, film);
    drawn.clear();
    // After an error TBB does not destroy what waits between stages, so it only passes on places in this
    // ring.
    std::vector<FramePtr> under_way(run.frames_under_way);
    std::size_t begun = 0;
    const RunFiles* const files = RunFiles::current();
    const auto source = tbb::make_filter<void, FramePtr*>(serial_in_order, [&](tbb::flow_control& flow) {
        const RunFiles::Active for_run(files);
        FramePtr& frame = under_way[begun++ % under_way.size()];
        frame = run.next(frames, frame_of);
        if (!frame) flow.stop();
        return &frame;
    });
    tbb::parallel_pipeline(run.frames_under_way,
                           source & stage(parallel, [&](Drawing& one) { run.fetch(one); }) &
                               stage(serial_in_order, [&](Drawing& one) { run.draw(one); }) &
                               stage(parallel, [&](Drawing& one) { run.store(one); }) &
                               tbb::make_filter<FramePtr*, void>(serial_in_order, [&](FramePtr* frame) {
                                   const RunFiles::Active for_run(files);
                                   run.record(*std::exchange(*frame, nullptr), recorder);
                               }));
    check_interrupt();
    recorder.finish();
    return run.counts;
}

}  // namespace oscar
