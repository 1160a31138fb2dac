#include <set>

#include "base/archive.hpp"
#include "classes/common/tick_observer.hpp"
#include "classes/edit/layer_stack.hpp"
#include "classes/edit/recorder_class.hpp"
#include "classes/edit/scene_runs.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/operators.hpp"
#include "director/tasks.hpp"
#include "director/tick_cycle.hpp"
#include "stage/film_results.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {
namespace {

/// Gives each segment its frames. The result is in the order of their starts.
class SegmentScheduler {
public:
    SegmentScheduler(const std::vector<Segment*>& segments, double fps) : segments_(segments), fps_(fps) {
        for (std::size_t i = 0; i < segments.size(); ++i) positions_[segments[i]] = i;
    }

    std::vector<Placement> all() {
        std::vector<Placement> placed(segments_.size());
        std::ranges::transform(segments_, placed.begin(),
                               [&](Segment* segment) { return placement_of(segment); });
        std::ranges::stable_sort(placed, {}, [](const Placement& one) {
            return std::pair(one.first, one.segment->inset().has_value());
        });
        return placed;
    }

    /// When any cue of the editor starts, in seconds.
    double start_of(const Cue& cue) {
        if (const auto known = starts_.find(&cue); known != starts_.end()) return known->second;
        const Cue* before = cue.predecessor();
        if (before != nullptr && starts_.count(before) == 0) cue.start();  // throws on a cycle
        return starts_[&cue] = (before != nullptr ? end_of(*before) : 0) + cue.stated_offset() / cue.rate();
    }
    double end_of(const Cue& cue) {
        const auto listed = positions_.find(&cue);
        if (listed == positions_.end()) return start_of(cue) + cue.length() / cue.rate();
        return static_cast<double>(placement_of(segments_[listed->second]).end) / fps_;
    }

private:
    Placement placement_of(Segment* segment) {
        if (const auto known = placements_.find(segment); known != placements_.end()) {
            if (known->second.segment == nullptr)
                throw Error("cues come `after:` each other in a circle").at(segment->made_at());
            return known->second;
        }
        placements_[segment] = {};
        const auto own = segments_.rend() - 1 - static_cast<std::ptrdiff_t>(positions_.at(segment));
        const auto listed_before =
            std::find_if(own + 1, segments_.rend(), [](const Segment* one) { return !one->inset(); });
        Placement made{segment, std::llround(segment->stated_offset() / segment->rate() * fps_), 0,
                       positions_.at(segment)};
        std::int64_t limit = INT64_MAX;
        if (const Cue* before = segment->predecessor()) {
            made.first += std::llround(std::min(end_of(*before), 1e9) * fps_) - segment->overlap_frames();
        } else if (!segment->has_stated_start() && listed_before != segments_.rend()) {
            const Placement other = placement_of(*listed_before);
            made.first += segment->inset() ? other.first : other.end - segment->overlap_frames();
            if (segment->inset() && !segment->duration()) limit = other.end;
        }
        made.first = std::max<std::int64_t>(made.first, 0);
        made.end = limit != INT64_MAX ? limit : made.first + segment->frames();
        if (made.end > max_frames)
            throw Error("a film may have a million frames at most").at(segment->made_at());
        return placements_[segment] = made;
    }

    const std::vector<Segment*>& segments_;
    double fps_;
    std::map<const Cue*, std::size_t> positions_;
    std::map<const Segment*, Placement> placements_;
    std::map<const Cue*, double> starts_;
};

/// An editor's own overlays lie over all but insets, and fade when all that is under them does.
void add_overlays(Composition& frame, const std::vector<Overlay>& overlays) {
    std::vector<Layer>& layers = frame.layers;
    if (overlays.empty()) return;
    if (std::ranges::all_of(layers, [](const Layer& one) { return one.is_inset || !one.is_over; })) {
        for (Layer& layer : layers) layer.overlays = layer.is_inset ? std::vector<Overlay>() : overlays;
        return;
    }
    Layer own{.panes = {{.backdrop_colors = layers[0].panes[0].backdrop_colors}},
              .overlays = overlays,
              .is_over = true,
              .opacity = 0};
    for (const Layer& layer : layers) own.opacity = std::max(own.opacity, layer.is_inset ? 0 : layer.opacity);
    layers.insert(std::ranges::find(layers.rbegin(), layers.rend(), false, &Layer::is_inset).base(),
                  std::move(own));
}

/// The state of an editor between its `start!` and its last frame.
struct EditInProgress {
    Edit edit;
    Value cues;  ///< As they were listed at the start, which keeps the segments alive.
    std::vector<Segment*> segments;
    std::vector<FilmRecorder*> recorders;
    std::vector<Placement> placed;
    std::size_t placements_begun = 0;
    std::vector<Placement> showing;
    bool has_only_transparent_bases = false;
    TickCycle cycle;

    /// Brings `showing` up to date for a frame, from the bottom up. Frames come in order.
    const std::vector<Placement>& showing_at(std::int64_t frame) {
        while (placements_begun < placed.size() && placed[placements_begun].first <= frame) {
            const Placement& one = placed[placements_begun++];
            showing.insert(std::ranges::upper_bound(showing, one.height, {}, &Placement::height), one);
        }
        std::erase_if(showing,
                      [&](const Placement& one) { return frame >= one.end || one.segment->is_deleted(); });
        return showing;
    }
};

class Editor final : public Awaitable {
public:
    static constexpr const char* class_name = "EDITOR";

    bool is_over() const override { return has_run_; }
    void on_made() override {
        has_run_ = false;
        progress_.reset();
    }
    void trace(Tracer& tracer) const override {
        Awaitable::trace(tracer);
        if (!progress_) return;
        tracer.mark(progress_->cues);
        tracer.mark(progress_->recorders);
    }

    /// Gives a task that plays the scenes and then the editor's own frames, and pauses between ticks.
    Value start() {
        SlotBase::forbid_in_binding("start an editor");
        const Schedule& schedule = director().schedule();
        if (schedule.is_running())
            throw Error("an editor cannot start while " + schedule.scene()->description() + " is running");
        if (std::exchange(has_run_, true)) throw Error(description() + " has already run");
        Heap& heap = director().heap;
        progress_ = std::make_shared<EditInProgress>();
        progress_->recorders = recorders.is_set() ? recorders().get() : director().kept<FilmRecorder>();
        progress_->edit.files = FilmRecorder::files_of(progress_->recorders);
        progress_->cues = to_value(heap, cues());
        return followed_by(heap, start_scenes(), this, [this, &heap](const Value& should_continue) {
            if (!is_true(should_continue)) return Value(this);
            place_segments();
            begin_frames();
            return pausing_loop(heap, this, [this] { return step(); });
        });
    }

    Slot<Refs<Object>> cues;
    Slot<Refs<FilmRecorder>> recorders;
    Slot<Refs<OverlayMember>> cast;
    Slot<std::optional<Size>> size;
    Slot<std::optional<double>> fps;
    Slot<std::optional<double>> duration;
    Slot<Gradient> background{Gradient{{Color()}}};
    Slot<Action> tick_actions;
    Slot<double> time;

private:
    std::vector<Segment*> segments() const {
        std::vector<Segment*> found;
        std::set<const Segment*> seen;
        for (Object* cue : cues().get()) {
            if (dynamic_cast<Cue*>(cue) == nullptr)
                throw Error(cue->description() + " cannot be among an editor's `cues`")
                    .hint(dynamic_cast<Scene*>(cue) != nullptr
                              ? "show it with `[CLIP new! scene= " + cue->label() + "]`"
                              : "overlays belong in `cast=`");
            auto* segment = dynamic_cast<Segment*>(cue);
            if (segment == nullptr && cue->type().derives_from(*director().find_class("SEQUENCE")))
                static_cast<Cue*>(cue)->prepare();  // finds a clip in it
            if (segment != nullptr && !seen.insert(segment).second)
                throw Error(cue->description() + " is listed twice")
                    .hint("list a copy: `[" + cue->label() + " new!]`");
            if (segment != nullptr) found.push_back(segment);
        }
        if (found.empty())
            throw Error(description() + " has nothing to show")
                .hint("list a CLIP, a TITLE or PANELS in its `cues=`");
        return found;
    }

    std::vector<OverlayMember*> own_overlays() const {
        std::vector<OverlayMember*> all = cast().get();
        for (Segment* segment : segments()) {
            for (const Segment* member : segment->with_descendants())
                std::ranges::copy(member->cast().get(), std::back_inserter(all));
        }
        return all;
    }

    /// Settles the film's size and rate, and gives the task that plays its scenes.
    Value start_scenes() {
        const FilmOverrides& overrides = director().service<const FilmSettings>().overrides;
        Edit& edit = progress_->edit;
        for (OverlayMember* overlay : own_overlays()) overlay->belongs_to_editor = true;
        progress_->segments = segments();
        std::vector<SceneUse> uses;
        for (Segment* segment : progress_->segments) segment->list_scenes(Vec2(1), uses);
        const std::vector<SceneRenderer*> renderers =
            uses.empty() ? std::vector<SceneRenderer*>() : uses[0].scene->renderers().get();
        edit.size =
            overrides.size.value_or(size().value_or(renderers.empty() ? Size() : renderers[0]->size()));
        edit.fps = overrides.fps.value_or(fps().value_or(uses.empty() ? default_fps : uses[0].scene->fps()));
        return run_scenes(director(), uses, edit.size);
    }

    /// Once the scenes have run, settles the film's length and sounds.
    void place_segments() {
        Edit& edit = progress_->edit;
        for (Segment* segment : progress_->segments) {
            segment->is_listed = true;
            segment->plan(edit.fps, edit.size, 1);
            for (const Segment* member : segment->with_descendants()) director().release(*member);
        }
        SegmentScheduler scheduler(progress_->segments, edit.fps);
        progress_->placed = scheduler.all();
        for (const Placement& one : progress_->placed) {
            edit.frame_count = std::max(edit.frame_count, one.end);
            one.segment->add_sounds(static_cast<double>(one.first) / edit.fps, edit.soundtrack);
        }
        if (const auto seconds = duration())
            edit.frame_count = std::clamp<std::int64_t>(std::llround(*seconds * edit.fps), 1, max_frames);
        else
            wait_for_narration(scheduler);
        stack_layers(progress_->placed);
        const auto is_base = [](const Placement& one) { return !one.is_over; };
        progress_->has_only_transparent_bases =
            std::ranges::any_of(progress_->placed, is_base) &&
            std::ranges::all_of(progress_->placed, [](const Placement& one) {
                return one.is_over || one.segment->transparency() == Transparency::always;
            });
    }

    /// Holds the last picture until the words have ended.
    void wait_for_narration(SegmentScheduler& scheduler) {
        Edit& edit = progress_->edit;
        const std::int64_t pictures = edit.frame_count;
        for (const Cue* cue : Refs<Cue>(progress_->cues).get()) {
            if (!cue->is_waited_for(0, 0)) continue;  // whatever its times
            const double frames = ticks_until(scheduler.end_of(*cue), edit.fps);
            if (frames > static_cast<double>(edit.frame_count) && frames <= max_frames &&
                cue->is_waited_for(scheduler.start_of(*cue), static_cast<double>(pictures) / edit.fps))
                edit.frame_count = std::llround(frames);
        }
        for (Placement& one : progress_->placed) {
            if (one.end == pictures) one.end = edit.frame_count;
        }
    }

    void begin_frames() {
        Edit& edit = progress_->edit;
        director().service<Playback>().soundtrack = &edit.soundtrack;
        progress_->cycle = {.fps = edit.fps,
                            .frames = edit.frame_count,
                            .cues = cues().get(),
                            .on_start = [this] { prepare_cues(); },
                            .on_new_time = [this] { set_clocks(); },
                            .on_tick = [this] { record_frame(); },
                            .on_end = [this] { gather_charts(); }};
        progress_->cycle.begin(*this);
    }

    void prepare_cues() {
        for (const Placement& one : progress_->placed)
            one.segment->plan_start(static_cast<double>(one.first) / progress_->edit.fps *
                                    one.segment->rate());
        for (Cue* cue : Refs<Cue>(to_value(director().heap, cues())).get()) {
            if (dynamic_cast<Segment*>(cue) == nullptr) cue->prepare();
        }
    }

    void set_clocks() {
        const Schedule& schedule = director().schedule();
        time.set(schedule.time());
        // Under an opening title, clocks wait at the first clip's start.
        const std::vector<Placement>& placed = progress_->placed;
        for (auto one = placed.rbegin(); one != placed.rend() && schedule.tick() == 0; ++one)
            one->segment->set_clocks(0);
        for (const Placement& one : progress_->showing_at(schedule.tick()))
            one.segment->set_clocks(std::min(schedule.tick() - one.first, one.segment->frames() - 1));
    }

    void record_frame() {
        tick_actions().run(*this, "the tick actions");
        TickObserver::notify_all(director());
        idle_watch(director()).evaluate_rules();
        const Composition frame =
            compose(progress_->edit, progress_->showing_at(director().schedule().tick()));
        if (director().service<const FilmSettings>().keeps_shots())
            progress_->edit.frames.add(to_bytes(frame));
        for (FilmRecorder* recorder : progress_->recorders) director().send(recorder, "record!");
    }

    void gather_charts() {
        idle_watch(director()).evaluate_rules();
        if (director().service<const FilmSettings>().composes_shots())
            progress_->edit.charts = OverlayMember::charts_of(own_overlays());
    }

    /// Plays the next frame. False if the film has ended instead.
    bool step() {
        if (progress_->cycle.step(director().schedule())) return true;
        if (progress_->edit.frame_count > 1) warn_of_still_overlays();
        director().release(*this);
        director().service<Playback>().soundtrack = nullptr;
        director().service<FilmResults>().edits.push_back(std::move(progress_->edit));
        progress_.reset();
        return false;
    }

    void warn_of_still_overlays() const {
        for (const OverlayMember* overlay : own_overlays()) {
            if (!overlay->has_never_changed()) continue;
            director().warn(
                Diagnostic(overlay->description() + " never changes: an editor follows the times of "
                                                    "scenes and liaisons, but not what moves in them")
                    .hint("put it in the scene"),
                overlay->made_at());
        }
    }

    Composition compose(Edit& edit, const std::vector<Placement>& showing) const {
        Composition frame{.size = edit.size, .background = background().stops};
        const bool is_clear = frame.background.empty();
        if (progress_->has_only_transparent_bases && !background.is_set()) frame.background.clear();
        std::vector<const Placement*> shown;
        for (const Placement& one : showing) {
            Layer layer = one.segment->layer(director().schedule().tick() - one.first, one.end - one.first,
                                             one.is_over || is_clear);
            if (layer.hides_lower_layers()) {
                frame.layers.clear();
                shown.clear();
            }
            while (layer.outgoing < shown.size() && one.replaces(*shown.rbegin()[layer.outgoing]))
                ++layer.outgoing;
            frame.layers.push_back(std::move(layer));
            shown.push_back(&one);
        }
        add_overlays(frame, OverlayMember::overlays_of(cast().get()));
        edit.is_transparent = edit.is_transparent || frame.background.empty() || frame.is_transparent();
        return frame;
    }

    bool has_run_ = false;
    std::shared_ptr<EditInProgress> progress_;
};

}  // namespace

void declare_editor(Director& director) {
    ClassBuilder<Editor> editor(
        director, "OBJECT",
        "Makes the film from clips and titles, in place of the scenes as they were started.");
    editor.kept()
        .slot("cues", &Editor::cues, "Clips, titles and panels; and sounds, subtitles and any other cues.")
        .slot("recorders", &Editor::recorders,
              "Unless set, all; with none, the film is named as the script is.")
        .slot("cast", &Editor::cast,
              "Overlays for the whole film. They see liaisons and scenes at the time that a clip shows.")
        .slot("size", &Editor::size, "With nil, that of the first scene.")
        .slot("fps", &Editor::fps, "With nil, that of the first scene.", {.limits = Limits{0.001, max_fps}})
        .slot("duration", &Editor::duration, "With nil, until its last picture and its narration have ended.",
              {"seconds", Limits{0, 1e7}})
        .slot("background", &Editor::background,
              "What fades and gaps show. Unless it is set, a transparent film stays so.",
              {.blend = Blend::color})
        .slot("tick_actions", &Editor::tick_actions, "Run at each frame, after the cues.")
        .method("start!", &Editor::start, "Runs the scenes that it needs, and then its cues.")
        .method("time?", +[](Editor& self) { return self.time(); }, "Seconds since the film began.");
    editor.built().traits.start_ends_statement = true;
    const auto is_fed = [](FilmRecorder& recorder) -> std::optional<bool> {
        const auto* running = dynamic_cast<const Editor*>(recorder.director().schedule().scene());
        if (running == nullptr) return std::nullopt;
        return !is_unreferenced(recorder) || !running->recorders.is_set();
    };
    IdleRules<FilmRecorder>(director).used_if(is_fed, "no editor has it among its `recorders=`");
}

}  // namespace oscar::classes
