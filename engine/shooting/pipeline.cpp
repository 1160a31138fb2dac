#include "engine/shooting/pipeline.hpp"

#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "base/assert.hpp"
#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "engine/shooting/frame_key.hpp"
#include "geometry/shapes/level_of_detail.hpp"
#include "geometry/store/geometry_store.hpp"
#include "recorder/compositor.hpp"
#include "renderers/renderers.hpp"

namespace oscar::engine {
namespace {

/// Enough to keep every stage busy, since drawing a frame uses many cores by itself.
constexpr std::size_t max_frames_in_flight = 4;

/// The work of fetching or drawing one pane's 3D picture.
struct PictureTask {
    const Shot& shot;
    Renderer* renderer = nullptr;
    Digest key;
    /// Shared with any recent frame that has the same key, and filled in by the first of them.
    std::shared_ptr<std::optional<Image>> picture;
    bool is_duplicate = false;
    bool was_drawn = false;
    bool is_cached = false;
    std::vector<GeometryPtr> geometry;
    std::optional<Shot> prepared_shot;  ///< With less detail, or with its plate.

    const Shot& shot_to_draw() const { return prepared_shot ? *prepared_shot : shot; }
};

bool is_light(const PictureTask& task) {
    constexpr std::size_t max_bytes = 48 << 20;
    constexpr int max_pixels = 1920 * 1080;
    const RenderSettings& settings = task.shot.settings;
    std::size_t bytes = 0;
    for (const GeometryPtr& geometry : std::set(task.geometry.begin(), task.geometry.end()))
        bytes += geometry->bytes();
    return settings.renderer == "RAYTRACER" && settings.quality != Quality::final && bytes <= max_bytes &&
           settings.size.width * settings.size.height <= max_pixels;
}

struct FrameInFlight {
    Composition composition;
    std::vector<PictureTask> tasks;
    std::int64_t number = 0;
    const frameclerk::FilmRecord::EncodedSegment* ended_segment =
        nullptr;  ///< The segment whose last frame this is, if any.
    /// A cached segment. If set, this item stands for all its frames, and `pictures` counts their pictures.
    std::optional<std::string> encoded;
    std::size_t pictures = 0;
};

class CallbackRecorder final : public recorder::Recorder {
public:
    explicit CallbackRecorder(const ImageSink& on_image) : on_image_(on_image) {}

    void record(const Image& frame) override { on_image_(frame); }
    void finish() override {}

private:
    const ImageSink& on_image_;
};
using FramePtr = std::unique_ptr<FrameInFlight>;

auto frame_stage(tbb::filter_mode mode, auto work) {
    return tbb::make_filter<FramePtr*, FramePtr*>(mode, [work, files = RunFiles::current()](FramePtr* frame) {
        const RunFiles::Active for_run(files);
        check_interrupt();
        work(**frame);
        return frame;
    });
}

auto picture_stage(tbb::filter_mode mode, auto work) {
    return frame_stage(mode, [work](FrameInFlight& frame) {
        for (PictureTask& task : frame.tasks) work(task);
    });
}

bool segments_cover(const frameclerk::FilmRecord& film, std::int64_t frames) {
    std::int64_t next = 0;
    for (const frameclerk::FilmRecord::EncodedSegment& segment : film.segments) {
        if (segment.first != next || segment.count < 1) return false;
        next += segment.count;
    }
    return next == frames;
}

}  // namespace

/// One pass over some frames. Its private functions are the stages.
class FramePipeline::Pass {
public:
    Pass(FramePipeline& pipeline, const frameclerk::FilmRecord* film,
         CacheUse cache_use = CacheUse::read_and_write)
        : pipeline_(pipeline),
          film_(film),
          uses_cache_(cache_use == CacheUse::read_and_write),
          compositor_(pipeline.notices) {}

    FrameCounts run(std::int64_t frames, const FrameOf& frame_of, recorder::Recorder& recorder) {
        pipeline_.drawn_pictures.clear();
        try {
            run_stages(frames, frame_of, recorder);
        } catch (...) {
            pipeline_.renderers_.clear();  // one may have stopped halfway through updating its scene
            throw;
        }
        check_interrupt();
        OSCAR_ASSERT(counts_.frames == frames, "every frame is recorded");
        recorder.finish();
        return counts_;
    }

private:
    void run_stages(std::int64_t frames, const FrameOf& frame_of, recorder::Recorder& recorder) {
        using enum tbb::filter_mode;
        // After an error TBB does not destroy what waits between stages, so this ring owns the frames.
        std::vector<FramePtr> ring(frames_in_flight_);
        std::size_t begun = 0;
        const RunFiles* const files = RunFiles::current();
        const auto source = tbb::make_filter<void, FramePtr*>(serial_in_order, [&](tbb::flow_control& flow) {
            const RunFiles::Active for_run(files);
            FramePtr& frame = ring[begun++ % ring.size()];
            OSCAR_ASSERT(frame == nullptr, "at most four frames are under way");
            frame = next(frames, frame_of);
            if (!frame) flow.stop();
            return &frame;
        });
        const auto sink = tbb::make_filter<FramePtr*, void>(serial_in_order, [&](FramePtr* frame) {
            const RunFiles::Active for_run(files);
            record(*std::exchange(*frame, nullptr), recorder);
        });
        const bool are_steps_large =
            geometry::is_large_step(pipeline_.geometry.provider().largest_step_bytes());
        tbb::parallel_pipeline(
            ring.size(), source &
                             picture_stage(are_steps_large ? serial_in_order : parallel,
                                           [&](PictureTask& one) { fetch(one); }) &
                             frame_stage(serial_in_order, [&](FrameInFlight& one) { add_plates(one); }) &
                             picture_stage(parallel, [&](PictureTask& one) { draw_beside_others(one); }) &
                             picture_stage(serial_in_order, [&](PictureTask& one) { draw_in_turn(one); }) &
                             picture_stage(parallel, [&](PictureTask& one) { store(one); }) & sink);
    }

    /// Gives null after the last frame.
    FramePtr next(std::int64_t frames, const FrameOf& frame_of) {
        if (next_frame_ == frames) return nullptr;
        if (film_ == nullptr) return plan_next(frame_of);
        const frameclerk::FilmRecord::EncodedSegment& segment = film_->segments[next_segment_];
        FramePtr frame = next_frame_ == segment.first ? cached_segment(segment) : nullptr;
        if (!frame) frame = plan_next(frame_of);
        if (next_frame_ == segment.first + segment.count)
            frame->ended_segment = &film_->segments[next_segment_++];
        return frame;
    }

    /// Gives null unless the clerk has the segment.
    FramePtr cached_segment(const frameclerk::FilmRecord::EncodedSegment& segment) {
        auto frame = std::make_unique<FrameInFlight>(FrameInFlight{
            .number = next_frame_,
            .encoded = segment.key ? pipeline_.clerk.find_segment(*segment.key) : std::nullopt});
        if (!frame->encoded) return nullptr;
        next_frame_ += segment.count;
        // Its pictures count as used, since an edit nearby will need them.
        for (; next_picture_ < film_->pictures.size() && film_->pictures[next_picture_].frame < next_frame_;
             ++frame->pictures)
            pipeline_.clerk.has(film_->pictures[next_picture_++].key);
        return frame;
    }

    FramePtr plan_next(const FrameOf& frame_of) {
        auto frame = std::make_unique<FrameInFlight>(
            FrameInFlight{.composition = frame_of(next_frame_), .number = next_frame_});
        for (Layer& layer : frame->composition.layers) {
            for (Pane& pane : layer.panes) {
                if (pane.shot) pane.picture = frame->tasks.emplace_back(plan(*pane.shot)).picture;
            }
        }
        while (recent_.size() > frames_in_flight_ * std::max<std::size_t>(frame->tasks.size(), 1))
            recent_.pop_back();
        ++next_frame_;
        return frame;
    }

    PictureTask plan(const Shot& shot) {
        Renderer& renderer = pipeline_.renderer_for(shot);
        const bool is_planned = film_ != nullptr && !film_->pictures.empty();
        OSCAR_ASSERT(!is_planned || film_->pictures[next_picture_].frame == next_frame_,
                     "planned keys are used for the frames that they were made for");
        PictureTask task{.shot = shot,
                         .renderer = &renderer,
                         .key = is_planned ? film_->pictures[next_picture_++].key
                                           : frame_key(shot, pipeline_.geometry, renderer.version(shot))};
        // The clerk cannot know of a frame that is still in flight.
        const auto duplicate = std::find_if(recent_.begin(), recent_.end(),
                                            [&](const auto& other) { return other.first == task.key; });
        task.is_duplicate = duplicate != recent_.end();
        task.picture = task.is_duplicate ? duplicate->second : std::make_shared<std::optional<Image>>();
        recent_.emplace_front(task.key, task.picture);
        return task;
    }

    void fetch(PictureTask& task) const {
        if (task.is_duplicate) return;
        if (pipeline_.fetch_remote_picture) *task.picture = pipeline_.fetch_remote_picture(task.key);
        task.was_drawn = task.is_cached = task.picture->has_value();
        if (!task.is_cached && uses_cache_) *task.picture = pipeline_.clerk.find(task.key);
        if (*task.picture) return;
        task.prepared_shot = geometry::with_less_detail(task.shot);
        for (const Instance& instance : task.shot_to_draw().instances)
            task.geometry.push_back(pipeline_.geometry.build(instance.geometry));
    }

    /// A video is read in order, and only for the pictures that have to be drawn.
    void add_plates(FrameInFlight& frame) {
        pipeline_.plates_.next_frame();
        for (PictureTask& task : frame.tasks) {
            if (!needs_drawing(task) || !task.shot.has_backdrop()) continue;
            if (!task.prepared_shot) task.prepared_shot = task.shot;
            task.prepared_shot->plate = pipeline_.plates_.plate_for(task.shot);
        }
    }

    static bool needs_drawing(const PictureTask& task) { return !task.is_duplicate && !*task.picture; }

    static void draw(PictureTask& task, Renderer& renderer) {
        *task.picture = renderer.draw(task.shot_to_draw(), task.geometry);
        OSCAR_ASSERT(task.picture->value().size == task.shot.settings.size,
                     "a picture has the size that its shot asks for");
        task.was_drawn = true;
    }

    /// A light picture has too little work between its steps to keep the cores busy. Heavy ones take turns,
    /// since each ray tracer has its own trees and buffers.
    void draw_beside_others(PictureTask& task) {
        if (!needs_drawing(task) || !is_light(task)) return;
        std::unique_ptr<Renderer> tracer;
        if (const std::lock_guard lock(pipeline_.spare_tracers_mutex_); !pipeline_.spare_tracers_.empty()) {
            tracer = std::move(pipeline_.spare_tracers_.back());
            pipeline_.spare_tracers_.pop_back();
        }
        if (!tracer) tracer = renderers::make_renderer(task.shot.settings.renderer, pipeline_.geometry);
        draw(task, *tracer);
        const std::lock_guard lock(pipeline_.spare_tracers_mutex_);
        pipeline_.spare_tracers_.push_back(std::move(tracer));
    }

    void draw_in_turn(PictureTask& task) {
        if (needs_drawing(task)) draw(task, *task.renderer);
        if (!task.geometry.empty()) last_geometry_ = std::exchange(task.geometry, {});
    }

    void store(const PictureTask& task) const {
        if (uses_cache_ && task.was_drawn && !task.is_cached)
            pipeline_.clerk.keep(task.key, task.picture->value());
    }

    void record(const FrameInFlight& frame, recorder::Recorder& recorder) {
        OSCAR_ASSERT(frame.number == counts_.frames, "frames reach the recorder in order");
        if (frame.encoded) {
            recorder.copy_segment(*frame.encoded, frame.ended_segment->count);
            counts_ +=
                {.reused = static_cast<std::int64_t>(frame.pictures), .frames = frame.ended_segment->count};
        } else {
            const Image& image = compositor_.compose(frame.composition);
            OSCAR_ASSERT(image.size == frame.composition.size, "a finished frame has the size of its film");
            recorder.record(image);
            ++counts_.frames;
            const std::string encoded = frame.ended_segment != nullptr ? recorder.end_segment() : "";
            if (frame.ended_segment != nullptr && frame.ended_segment->key) {
                check_keyed_files(pipeline_.notices);
                pipeline_.clerk.keep_segment(*frame.ended_segment->key, encoded);
            }
        }
        for (const PictureTask& task : frame.tasks) {
            if (task.was_drawn) pipeline_.drawn_pictures.push_back(counts_.rendered + counts_.reused);
            ++(task.was_drawn ? counts_.rendered : counts_.reused);
        }
        if (pipeline_.on_progress) pipeline_.on_progress(counts_.frames);
    }

    FramePipeline& pipeline_;
    const frameclerk::FilmRecord* film_;
    const bool uses_cache_;
    const std::size_t frames_in_flight_ =
        std::clamp<std::size_t>(thread_count() + 1, 2, max_frames_in_flight);
    FrameCounts counts_;
    std::int64_t next_frame_ = 0;
    std::size_t next_segment_ = 0;
    std::size_t next_picture_ = 0;
    std::deque<std::pair<Digest, std::shared_ptr<std::optional<Image>>>> recent_;
    std::vector<GeometryPtr> last_geometry_;  ///< Held so that the cache finds it, however large it is.
    recorder::Compositor compositor_;
};

FrameOf frames_of(const recorder::Cut& cut) {
    return [&cut](std::int64_t number) { return cut.frame(static_cast<double>(number)); };
}

Shot shot_of(const frameclerk::FilmRecord& film, std::size_t picture, const FrameOf& frame_of) {
    const std::int64_t number = film.pictures[picture].frame;
    std::size_t index = film.first_picture_of(number);
    for (Layer& layer : frame_of(number).layers) {
        for (Pane& pane : layer.panes) {
            if (!pane.shot || index++ != picture) continue;
            pane.shot->overlays.clear();
            return std::move(*pane.shot);
        }
    }
    throw std::logic_error("a frame has fewer pictures than were planned");
}

Renderer& FramePipeline::renderer_for(const Shot& shot) {
    std::unique_ptr<Renderer>& renderer = renderers_[shot.settings.renderer];
    if (!renderer) renderer = renderers::make_renderer(shot.settings.renderer, geometry);
    renderer->warn_of(shot);
    return *renderer;
}

Image FramePipeline::draw(const Composition& frame, CacheUse cache_use) {
    Image result;
    const ImageSink on_image = [&](const Image& image) { result = image; };
    CallbackRecorder recorder(on_image);
    Pass(*this, nullptr, cache_use).run(1, [&](std::int64_t) { return frame; }, recorder);
    return result;
}

FrameCounts FramePipeline::draw_frames(std::int64_t count, const FrameOf& frame_of,
                                       const ImageSink& on_image) {
    CallbackRecorder recorder(on_image);
    return record(count, frame_of, recorder);
}

FrameCounts FramePipeline::draw_shots(const std::vector<Shot>& shots, const ImageSink& on_image) {
    return draw_frames(
        std::ssize(shots), [&](std::int64_t i) { return Composition::of(shots[i]); }, on_image);
}

FrameCounts FramePipeline::record(std::int64_t frames, const FrameOf& frame_of, recorder::Recorder& recorder,
                                  const frameclerk::FilmRecord* film) {
    OSCAR_ASSERT(film == nullptr || segments_cover(*film, frames), "a film's stretches hold each frame once");
    return Pass(*this, film).run(frames, frame_of, recorder);
}

}  // namespace oscar::engine
