#include <set>

#include "base/archive.hpp"
#include "base/temporarily.hpp"
#include "classes/common/witness.hpp"
#include "classes/edit/recorder_class.hpp"
#include "classes/edit/scene_runs.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "director/tick_cycle.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

struct Placement {
    Segment* segment;
    std::int64_t first;
    std::int64_t end;
};

/// Gives each segment its frames. The result is in the order of layers, lowest first.
class Placer {
public:
    Placer(const std::vector<Segment*>& segments, double fps) : segments_(segments), fps_(fps) {
        for (std::size_t i = 0; i < segments.size(); ++i) positions_[segments[i]] = i;
    }

    std::vector<Placement> all() {
        std::vector<Placement> placed(segments_.size());
        std::ranges::transform(segments_, placed.begin(), [&](Segment* segment) { return place(segment); });
        std::ranges::stable_sort(placed, {}, [](const Placement& one) {
            return std::pair(one.first, one.segment->inset().has_value());
        });
        return placed;
    }

private:
    Placement place(Segment* segment) {
        if (const auto known = known_.find(segment); known != known_.end()) {
            if (known->second.segment == nullptr)
                throw Error("cues come `after:` each other in a circle").at(segment->made_at());
            return known->second;
        }
        known_[segment] = {};
        const auto own = segments_.rend() - 1 - static_cast<std::ptrdiff_t>(positions_.at(segment));
        const auto listed_before =
            std::find_if(own + 1, segments_.rend(), [](const Segment* one) { return !one->inset(); });
        Placement made{segment, std::llround(segment->stated_offset() / segment->rate() * fps_), 0};
        std::int64_t limit = INT64_MAX;
        if (const Cue* before = segment->predecessor()) {
            const auto listed = positions_.find(before);
            made.first += (listed != positions_.end() ? place(segments_[listed->second]).end
                                                      : std::llround(std::min(before->end(), 1e9) * fps_)) -
                          segment->overlap_frames();
        } else if (!segment->has_stated_start() && listed_before != segments_.rend()) {
            const Placement other = place(*listed_before);
            made.first += segment->inset() ? other.first : other.end - segment->overlap_frames();
            if (segment->inset() && !segment->duration()) limit = other.end;
        }
        made.first = std::max<std::int64_t>(made.first, 0);
        made.end = limit != INT64_MAX ? limit : made.first + segment->frames();
        if (made.end > most_frames)
            throw Error("a film may have a million frames at most").at(segment->made_at());
        return known_[segment] = made;
    }

    const std::vector<Segment*>& segments_;
    double fps_;
    std::map<const Cue*, std::size_t> positions_;
    std::map<const Segment*, Placement> known_;
};

class Editor final : public Awaitable {
public:
    static constexpr const char* class_name = "EDITOR";

    bool is_over() const override { return has_run_; }
    void on_made() override { has_run_ = false; }

    void start() {
        Tracked::forbid_in_binding("start an editor");
        Schedule& schedule = director().schedule();
        if (schedule.is_running())
            throw Error("an editor cannot start while " + schedule.scene()->description() + " is running");
        if (std::exchange(has_run_, true)) throw Error(description() + " has already run");
        const std::vector<FilmRecorder*> fed =
            recorders.is_set() ? recorders().get() : director().kept<FilmRecorder>();
        Edit edit{.files = FilmRecorder::files_of(fed)};
        const Heap::Root listed(director().heap, to_value(director().heap, cues()));
        const std::vector<Placement> placed = plan(edit);

        Production& production = director().service<Production>();
        const Temporarily listening(production.soundtrack, &edit.soundtrack);
        std::vector<Placement> now;
        auto coming = placed.begin();
        const auto showing = [&] {
            for (; coming != placed.end() && coming->first <= schedule.tick(); ++coming)
                now.push_back(*coming);
            std::erase_if(now, [&](const Placement& one) {
                return schedule.tick() >= one.end || one.segment->is_deleted();
            });
            return now;
        };
        const TickCycle cycle{
            .fps = edit.fps,
            .frames = edit.frame_count,
            .cues = cues().get(),
            .on_start =
                [&] {
                    for (const Placement& one : placed)
                        one.segment->plan_start(static_cast<double>(one.first) / edit.fps *
                                                one.segment->rate());
                    for (Cue* cue : Refs<Cue>(to_value(director().heap, cues())).get()) {
                        if (dynamic_cast<Segment*>(cue) == nullptr) cue->prepare();
                    }
                },
            .on_new_time =
                [&] {
                    time.set(schedule.time());
                    // Under an opening title, clocks wait at the first clip's start.
                    for (auto one = placed.rbegin(); one != placed.rend() && schedule.tick() == 0; ++one)
                        one->segment->set_clocks(0);
                    for (const Placement& one : showing())
                        one.segment->set_clocks(schedule.tick() - one.first);
                },
            .on_tick =
                [&] {
                    tick_actions().run(*this, "the tick actions");
                    Witness::call_all(director());
                    idle_watch(director()).judge();
                    const Composition frame = compose(edit, showing());
                    if (production.makes_film) edit.frames.add(to_bytes(frame));
                    for (FilmRecorder* recorder : fed) director().send(recorder, "record!");
                },
            .on_leaving =
                [&] {
                    if (production.between_ticks) production.between_ticks();
                },
            .on_arriving = [] {},
            .on_close = [] {},
            .on_end =
                [&] {
                    idle_watch(director()).judge();
                    edit.charts = OverlayMember::charts_of(
                        production.looks_at_shots() ? own_overlays() : std::vector<OverlayMember*>());
                }};
        cycle.begin(*this);
        while (cycle.step(schedule)) {
        }
        for (const OverlayMember* overlay :
             edit.frame_count > 1 ? own_overlays() : std::vector<OverlayMember*>()) {
            if (overlay->has_stood_still())
                director().warn(Diagnostic(overlay->description() +
                                           " never changes: an editor follows the times of scenes "
                                           "and liaisons, but not what moves in them")
                                    .hint("put it in the scene"),
                                overlay->made_at());
        }
        director().release(*this);
        production.edits.push_back(std::move(edit));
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
            if (segment == nullptr && cue->type().builds_on(*director().find_class("SEQUENCE")))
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
            for (const Segment* member : segment->family())
                std::ranges::copy(member->cast().get(), std::back_inserter(all));
        }
        return all;
    }

    /// Runs the scenes, and settles the film's size, rate, length and sounds.
    std::vector<Placement> plan(Edit& edit) const {
        const Production& production = director().service<Production>();
        for (OverlayMember* overlay : own_overlays()) overlay->belongs_to_editor = true;
        const std::vector<Segment*> listed = segments();
        std::vector<SceneUse> uses;
        for (Segment* segment : listed) segment->list_scenes(Vec2(1), uses);
        const std::vector<SceneRenderer*> renderers =
            uses.empty() ? std::vector<SceneRenderer*>() : uses[0].scene->renderers().get();
        edit.size = production.overrides.size.value_or(
            size().value_or(renderers.empty() ? Size() : renderers[0]->size()));
        edit.fps = production.overrides.fps.value_or(
            fps().value_or(uses.empty() ? default_fps : uses[0].scene->fps()));
        run_scenes(director(), uses, edit.size);

        for (Segment* segment : listed) {
            segment->is_listed = true;
            segment->plan(edit.fps, edit.size.aspect(), 1);
            for (const Segment* member : segment->family()) director().release(*member);
        }
        std::vector<Placement> placed = Placer(listed, edit.fps).all();
        for (const Placement& one : placed) {
            edit.frame_count = std::max(edit.frame_count, one.end);
            one.segment->add_sounds(static_cast<double>(one.first) / edit.fps, edit.soundtrack);
        }
        if (const auto seconds = duration())
            edit.frame_count = std::clamp<std::int64_t>(std::llround(*seconds * edit.fps), 1, most_frames);
        return placed;
    }

    Composition compose(Edit& edit, const std::vector<Placement>& showing) const {
        Composition frame{.size = edit.size, .background = background().stops};
        for (const Placement& one : showing) {
            Layer layer = one.segment->layer(director().schedule().tick() - one.first, one.end - one.first);
            if (!layer.is_inset) layer.overlays = OverlayMember::overlays_of(cast().get());
            if (layer.hides_the_rest()) frame.layers.clear();
            edit.is_transparent = edit.is_transparent || layer.panes[0].paper.empty();
            frame.layers.push_back(std::move(layer));
        }
        edit.is_transparent = edit.is_transparent || frame.background.empty();
        return frame;
    }

    bool has_run_ = false;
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
        .slot("fps", &Editor::fps, "With nil, that of the first scene.", {.limits = Limits{0.001, most_fps}})
        .slot("duration", &Editor::duration, "With nil, until its last picture has ended.",
              {"seconds", Limits{0, 1e7}})
        .slot("background", &Editor::background, "What fades and gaps show.", {.blend = Blend::color})
        .slot("tick_actions", &Editor::tick_actions, "Run at each frame, after the cues.")
        .method("start!", &Editor::start, "Runs the scenes that it needs, and then its cues.")
        .method("time?", +[](Editor& self) { return self.time(); }, "Seconds since the film began.");
    editor.built().traits.start_ends_statement = true;
    const auto is_fed = [](FilmRecorder& recorder) -> std::optional<bool> {
        const auto* running = dynamic_cast<const Editor*>(recorder.director().schedule().scene());
        if (running == nullptr) return std::nullopt;
        return !is_loose(recorder) || !running->recorders.is_set();
    };
    IdleRules<FilmRecorder>(director).used_if(is_fed, "no editor has it among its `recorders=`");
}

}  // namespace oscar
