#include "engine/shooting/pipeline.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "base/assert.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"
#include "engine/shooting/frame_key.hpp"
#include "geometry/shapes/level_of_detail.hpp"
#include "geometry/store/geometry_store.hpp"
#include "recorder/compositor.hpp"
#include "renderers/renderers.hpp"

namespace oscar {
namespace {

/// Enough to keep every stage busy. Drawing one frame uses all cores by itself.
constexpr std::size_t most_frames_under_way = 4;

/// The work of fetching or drawing one pane's 3D picture.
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

struct FrameUnderWay {
    Composition composition;
    std::vector<Drawing> drawings;
    std::int64_t number = 0;
    const FilmRecord::Stretch* ends = nullptr;  ///< The segment whose last frame this is, if any.
    /// A cached segment. If set, this item stands for all its frames, and `pictures` counts their pictures.
    std::optional<std::string> encoded;
    std::size_t pictures = 0;
};

class CallingRecorder final : public Recorder {
public:
    explicit CallingRecorder(const ImageSink& take) : take_(take) {}

    void record(const Image& frame) override { take_(frame); }
    void finish() override {}

private:
    const ImageSink& take_;
};
using FramePtr = std::unique_ptr<FrameUnderWay>;

auto drawing_stage(tbb::filter_mode mode, auto work) {
    return tbb::make_filter<FramePtr*, FramePtr*>(mode, [work, files = RunFiles::current()](FramePtr* frame) {
        const RunFiles::Active for_run(files);
        check_interrupt();
        for (Drawing& drawing : (*frame)->drawings) work(drawing);
        return frame;
    });
}

bool stretches_cover(const FilmRecord& film, std::int64_t frames) {
    std::int64_t next = 0;
    for (const FilmRecord::Stretch& stretch : film.stretches) {
        if (stretch.first != next || stretch.count < 1) return false;
        next += stretch.count;
    }
    return next == frames;
}

}  // namespace

/// One pass over some frames. Its private functions are the stages.
class FramePipeline::Pass {
public:
    Pass(FramePipeline& pipeline, const FilmRecord* film, CacheUse cache_use = CacheUse::read_and_write)
        : pipeline_(pipeline),
          film_(film),
          uses_cache_(cache_use == CacheUse::read_and_write),
          compositor_(pipeline.notices) {}

    FrameCounts run(std::int64_t frames, const FrameOf& frame_of, Recorder& recorder) {
        pipeline_.drawn.clear();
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
    void run_stages(std::int64_t frames, const FrameOf& frame_of, Recorder& recorder) {
        using enum tbb::filter_mode;
        // After an error TBB does not destroy what waits between stages, so this ring owns the frames.
        std::vector<FramePtr> ring(frames_under_way_);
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
        const auto sink = tbb::make_filter<FramePtr*, void>(
            serial_in_order, [&](FramePtr* frame) {
const RunFiles::Active for_run(files);
record(*std::exchange(*frame, nullptr), recorder); });
        tbb::parallel_pipeline(ring.size(),
                               source & drawing_stage(parallel, [&](Drawing& one) { fetch(one); }) &
                                   drawing_stage(serial_in_order, [&](Drawing& one) { draw(one); }) &
                                   drawing_stage(parallel, [&](Drawing& one) { store(one); }) & sink);
    }

    /// Gives null after the last frame.
    FramePtr next(std::int64_t frames, const FrameOf& frame_of) {
        if (next_frame_ == frames) return nullptr;
        if (film_ == nullptr) return plan_next(frame_of);
        const FilmRecord::Stretch& stretch = film_->stretches[next_stretch_];
        FramePtr frame = next_frame_ == stretch.first ? copy(stretch) : nullptr;
        if (!frame) frame = plan_next(frame_of);
        if (next_frame_ == stretch.first + stretch.count) frame->ends = &film_->stretches[next_stretch_++];
        return frame;
    }

    /// Gives null unless the clerk has the segment.
    FramePtr copy(const FilmRecord::Stretch& stretch) {
        auto frame = std::make_unique<FrameUnderWay>(FrameUnderWay{
            .number = next_frame_,
            .encoded = stretch.key ? pipeline_.clerk.find_stretch(*stretch.key) : std::nullopt});
        if (!frame->encoded) return nullptr;
        next_frame_ += stretch.count;
        // Its pictures count as used, since an edit nearby will need them.
        for (; next_picture_ < film_->pictures.size() && film_->pictures[next_picture_].frame < next_frame_;
             ++frame->pictures)
            pipeline_.clerk.has(film_->pictures[next_picture_++].key);
        return frame;
    }

    FramePtr plan_next(const FrameOf& frame_of) {
        auto frame = std::make_unique<FrameUnderWay>(
            FrameUnderWay{.composition = frame_of(next_frame_), .number = next_frame_});
        for (Layer& layer : frame->composition.layers) {
            for (Pane& pane : layer.panes) {
                if (pane.shot) pane.picture = frame->drawings.emplace_back(plan(*pane.shot)).picture;
            }
        }
        while (recent_.size() > frames_under_way_ * std::max<std::size_t>(frame->drawings.size(), 1))
            recent_.pop_back();
        ++next_frame_;
        return frame;
    }

    Drawing plan(const Shot& shot) {
        Renderer& renderer = pipeline_.renderer_for(shot);
        const bool is_planned = film_ != nullptr && !film_->pictures.empty();
        OSCAR_ASSERT(!is_planned || film_->pictures[next_picture_].frame == next_frame_,
                     "planned keys are used for the frames that they were made for");
        Drawing drawing{.shot = shot,
                        .renderer = &renderer,
                        .key = is_planned ? film_->pictures[next_picture_++].key
                                          : frame_key(shot, pipeline_.geometry, renderer.version(shot))};
        // The clerk cannot know of a frame that is still in flight.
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
        if (!drawing.is_kept && uses_cache_) *drawing.picture = pipeline_.clerk.find(drawing.key);
        if (*drawing.picture) return;
        drawing.coarser = with_less_detail(drawing.shot);
        for (const Instance& instance : drawing.drawn().instances)
            drawing.geometry.push_back(pipeline_.geometry.build(instance.geometry));
    }

    void draw(Drawing& drawing) {
        if (drawing.is_repeat || *drawing.picture) return;
        *drawing.picture = drawing.renderer->draw(drawing.drawn(), drawing.geometry);
        OSCAR_ASSERT(drawing.picture->value().size == drawing.shot.settings.size,
                     "a picture has the size that its shot asks for");
        drawing.was_drawn = true;
        last_geometry_ = std::exchange(drawing.geometry, {});
    }

    void store(const Drawing& drawing) const {
        if (uses_cache_ && drawing.was_drawn && !drawing.is_kept)
            pipeline_.clerk.keep(drawing.key, drawing.picture->value());
    }

    void record(const FrameUnderWay& frame, Recorder& recorder) {
        OSCAR_ASSERT(frame.number == counts_.frames, "frames reach the recorder in order");
        if (frame.encoded) {
            recorder.copy_stretch(*frame.encoded, frame.ends->count);
            counts_ += {.reused = static_cast<std::int64_t>(frame.pictures), .frames = frame.ends->count};
        } else {
            const Image& image = compositor_.compose(frame.composition);
            OSCAR_ASSERT(image.size == frame.composition.size, "a finished frame has the size of its film");
            recorder.record(image);
            ++counts_.frames;
            const std::string encoded = frame.ends != nullptr ? recorder.end_stretch() : "";
            if (frame.ends != nullptr && frame.ends->key) {
                check_relied_files(pipeline_.notices);
                pipeline_.clerk.keep_stretch(*frame.ends->key, encoded);
            }
        }
        for (const Drawing& drawing : frame.drawings) {
            if (drawing.was_drawn) pipeline_.drawn.push_back(counts_.rendered + counts_.reused);
            ++(drawing.was_drawn ? counts_.rendered : counts_.reused);
        }
        if (pipeline_.on_progress) pipeline_.on_progress(counts_.frames);
    }

    FramePipeline& pipeline_;
    const FilmRecord* film_;
    const bool uses_cache_;
    const std::size_t frames_under_way_ = std::clamp<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism) + 1, 2,
        most_frames_under_way);
    FrameCounts counts_;
    std::int64_t next_frame_ = 0;
    std::size_t next_stretch_ = 0;
    std::size_t next_picture_ = 0;
    std::deque<std::pair<Digest, std::shared_ptr<std::optional<Image>>>> recent_;
    std::vector<GeometryPtr> last_geometry_;  ///< Held so that the cache finds it, however large it is.
    Compositor compositor_;
};

FrameOf frames_of(const Cut& cut) {
    return [&cut](std::int64_t number) { return cut.frame(static_cast<double>(number)); };
}

Shot shot_of(const FilmRecord& film, std::size_t picture, const FrameOf& frame_of) {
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
    if (!renderer) renderer = make_renderer(shot.settings.renderer, geometry);
    renderer->warn_of(shot);
    return *renderer;
}

Image FramePipeline::draw(const Composition& frame, CacheUse cache_use) {
    Image result;
    const ImageSink take = [&](const Image& image) { result = image; };
    CallingRecorder recorder(take);
    Pass(*this, nullptr, cache_use).run(1, [&](std::int64_t) { return frame; }, recorder);
    return result;
}

FrameCounts FramePipeline::draw_frames(std::int64_t count, const FrameOf& frame_of, const ImageSink& take) {
    CallingRecorder recorder(take);
    return record(count, frame_of, recorder);
}

FrameCounts FramePipeline::draw_shots(const std::vector<Shot>& shots, const ImageSink& take) {
    return draw_frames(std::ssize(shots), [&](std::int64_t i) { return Composition::of(shots[i]); }, take);
}

FrameCounts FramePipeline::record(std::int64_t frames, const FrameOf& frame_of, Recorder& recorder,
                                  const FilmRecord* film) {
    OSCAR_ASSERT(film == nullptr || stretches_cover(*film, frames),
                 "a film's stretches hold each frame once");
    return Pass(*this, film).run(frames, frame_of, recorder);
}

}  // namespace oscar
