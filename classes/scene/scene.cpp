#include "classes/scene/scene.hpp"

#include <fmt/core.h>

#include "base/scoped_value.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/common/tick_observer.hpp"
#include "classes/cues/core/cue.hpp"
#include "classes/data/liaison.hpp"
#include "classes/scene/moment_sampler.hpp"
#include "classes/scene/overlay_member.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/scene/sensor_phases.hpp"
#include "classes/scene/shot_composer.hpp"
#include "classes/scene/take.hpp"
#include "classes/scene/user_phases.hpp"
#include "director/causes.hpp"
#include "director/client_code.hpp"
#include "director/dispatch.hpp"
#include "director/native/idle_rules.hpp"
#include "director/save_instructions.hpp"
#include "director/tasks.hpp"
#include "stage/film_results.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {
namespace {

/// Evaluates bindings that were waiting for a name, since some have side effects.
void settle_bindings(Object& object) {
    for (const SlotInfo* slot : object.type().slots()) slot->storage(object).observe();
}

/// The planned end of a scene with no duration, once it has waited for its narration.
double end_with_narration(const std::vector<Object*>& cues, double planned_end, bool has_scripts) {
    // Scripts show pictures for a time that is not known yet.
    double pictures_end = std::max(planned_end, has_scripts ? 1 / default_fps : 0);
    for (const Object* object : cues) {
        const auto* cue = dynamic_cast<const Cue*>(object);
        if (cue != nullptr && planned_end == 0 && cue->lasts_as_long_as_scene() && std::isfinite(cue->end()))
            pictures_end = std::max(pictures_end, cue->end() / cue->rate());
    }
    for (const Object* object : cues) {
        const auto* cue = dynamic_cast<const Cue*>(object);
        if (cue == nullptr || !cue->is_sound()) continue;
        const double end = cue->end() / cue->rate();
        if (std::isfinite(end) && end > pictures_end &&
            (cue->duration() || cue->is_waited_for(cue->start() / cue->rate(), pictures_end)))
            planned_end = std::max(planned_end, end);
    }
    return planned_end;
}

}  // namespace

Scene* Scene::running(const Director& director) {
    return dynamic_cast<Scene*>(director.schedule().scene());
}

void Scene::on_made() {
    // A copy of a scene that has run can run too.
    has_run_ = false;
    renderers_.clear();
    own_camera_ = nullptr;
    composer_.reset();
    sampler_.reset();
    pane_size.reset();
    // The world is made now, and not on demand, since a binding may be the first to ask for it.
    Object* shared = world().is_unresolved() ? nullptr : world().get();
    if (shared == nullptr && world.is_set()) return;
    Object& own = shared != nullptr ? director().make(*shared) : director().make<ScenePhysics>();
    director().release(own);
    world.set(Ref<ScenePhysics>(&own));
}

void Scene::on_save(SaveInstructions& instructions) const {
    if (running(director()) == this || (has_run_ && (time.is_watched() || frame.is_watched())))
        instructions.unsaved.emplace_back("its time, so what follows that goes back to the start");
}

void Scene::trace(Tracer& tracer) const {
    Awaitable::trace(tracer);
    tracer.mark(renderers_);
    tracer.mark(own_camera_);
    tracer.mark(physics_);
    tracer.mark(take_);
}

std::function<bool(const CastMember&)> Scene::make_descent_test(std::vector<const CastMember*> listed) {
    std::sort(listed.begin(), listed.end());
    return [listed = std::move(listed), descends = Inheritance<bool>()](const CastMember& member) mutable {
        const auto derive = [&](const CastMember& one, bool above) {
            return above || std::binary_search(listed.begin(), listed.end(), &one);
        };
        const auto* actor = dynamic_cast<const Actor*>(&member);
        return actor != nullptr ? descends.of(*actor, false, derive) : derive(member, false);
    };
}

double Scene::frames_per_second() const {
    return director().schedule().ticks_per_second() / ticks_per_frame();
}

DrawContext Scene::draw_context() const {
    return {up().unit, renderers_.front()->settings().quality};
}

Size Scene::picture_size() const {
    return renderers_.front()->settings().size;
}

std::vector<OverlayMember*> Scene::overlays() const {
    std::vector<OverlayMember*> members = cast_of<OverlayMember>();
    if (!cast.is_set())
        std::erase_if(members, [](const OverlayMember* one) { return one->belongs_to_editor; });
    return members;
}

double Scene::aspect_to_frame() const {
    constexpr double legend_width = 0.22;
    const double aspect = picture_size().aspect();
    const std::vector<Take*> takes = director().kept<Take>();
    const auto has_legend = [&](const Take* one) {
        return one->is_seen_among(cast_of<Actor>()) && one->needs_side_margin();
    };
    return std::ranges::any_of(overlays(), &OverlayMember::needs_side_margin) ||
                   std::ranges::any_of(takes, has_legend)
               ? std::max(aspect - 2 * legend_width, 0.6 * aspect)
               : aspect;
}

std::optional<std::int64_t> Scene::planned_frames() const {
    const std::optional<double> seconds = duration();
    if (!seconds) return std::nullopt;
    const double frames =
        std::round(*seconds * director().service<const FilmSettings>().overrides.fps.value_or(fps()));
    if (frames > max_frames)
        throw Error("a film may have a million frames at most").hint("`duration=` is in seconds");
    return std::max<std::int64_t>(std::llround(frames), 1);
}

std::optional<double> Scene::last_frame_time() const {
    const auto frames = planned_frames();
    return frames ? std::optional(static_cast<double>(*frames - 1) / frames_per_second()) : std::nullopt;
}

double Scene::seconds_to_next_frame() const {
    const Schedule& schedule = director().schedule();
    const double done = static_cast<double>(schedule.tick() % ticks_per_frame()) + schedule.tick_fraction();
    return done > 0 ? (ticks_per_frame() - done) / schedule.ticks_per_second() : 0;
}

std::vector<Object*> Scene::checked_cues() const {
    std::vector<Object*> listed = cues().get();
    for (Object* cue : listed) {
        if (understands(*cue, {symbol::tick, Suffix::command})) continue;
        throw Error(cue->description() + " cannot be among a scene's `cues`: it has no `tick!`")
            .hint(dynamic_cast<CastMember*>(cue) != nullptr ? "actors, lights and labels belong in `cast=`"
                                                            : "a SCRIPT is set going by `start!`");
    }
    return listed;
}

Value Scene::start() {
    begin();
    return pausing_loop(director().heap, this, [this] { return step(); });
}

void Scene::exit() {
    SlotBase::forbid_in_binding("end a scene");
    if (!has_run_) {
        throw Error(description() + " has not started, so it cannot end")
            .hint("send `exit!` from its `run=`, a SCRIPT or an action");
    }
    if (running(director()) == this) director().schedule().cut_short();
}

bool Scene::step() {
    if (cycle_->step(director().schedule())) return true;
    if (own_camera_ != nullptr) director().remove(*std::exchange(own_camera_, nullptr));
    return false;
}

Shot Scene::snapshot() {
    return composer_->snapshot();
}

std::optional<Shot> Scene::take_frame_shot() {
    return composer_->take_frame_shot();
}

void Scene::begin() {
    SlotBase::forbid_in_binding("start a scene");
    if (const Object* other = director().schedule().scene())
        throw Error("a scene cannot start while " + other->description() + " is running");
    if (has_run_)
        throw Error(description() + " has already run")
            .hint("to run it again, start a copy: `[film new! start!]`");
    renderers_ = renderers().get();
    const auto is_external = [&](const SceneRenderer* one) {
        return one->file() || one->type().derives_from(*director().find_class("EXTERNAL_RENDERER"));
    };
    if (may_be_set_by_client(director(), renderers) && std::erase_if(renderers_, is_external) > 0)
        director().warn(Diagnostic("a console may not give " + description() +
                                   " a renderer that runs a program or writes a file"),
                        made_at());
    if (renderers_.empty()) renderers_.push_back(&director().make<SceneRenderer>("RAYTRACER"));
    Playback& playback = director().service<Playback>();
    const ScopedValue sized(playback.pane_size, pane_size);
    const double rate = director().service<const FilmSettings>().overrides.fps.value_or(fps());
    const Schedule& schedule = director().schedule();
    double film_time = 0;
    for (const Reel& reel : director().service<FilmResults>().reels)
        film_time += playback.editors_started == 0 ? reel.duration() : 0;
    cycle_ = std::make_shared<TickCycle>(TickCycle{
        .fps = rate,
        .ticks_per_frame = ticks_per_frame(),
        .frames = planned_frames(),
        .cues = checked_cues(),
        .film_time = film_time,
        .on_start = [&] { prepare(); },
        .on_new_time =
            [&] {
                time.set(schedule.time());
                frame.set(static_cast<int>(schedule.tick() / cycle_->ticks_per_frame));
            },
        .on_tick = [&] { end_tick(); },
        .on_leaving = [&] { advance_physics(); },
        .on_arriving =
            [&] {
                physics_->announce();
                director().service<UserPhases>().arrive(*this);
                director().service<SensorPhases>().sample(director());
                director().service<SensorPhases>().run_handlers(director());
            },
        .on_close =
            [&] {
                TickObserver::notify_all(director());
                idle_watch(director()).evaluate_rules();
                composer_->shoot();
            },
        .on_end =
            [&] {
                end_actions().run(*this, "the end actions");
                composer_->finish_writers();
                for (SceneRenderer* renderer : renderers_) director().send(renderer, "complete!");
                physics_->end();
                director().service<SensorPhases>().invalidate(director());
                warn_of_static_data();
                for (const OverlayMember* one : cast_of<OverlayMember>()) one->warn_if_stale();
            },
        .user_role = [&] { return director().service<UserPhases>().role(*this); },
    });

    if (world().get() == nullptr)
        throw Error("the `world` of " + description() + " is gone").hint("give it `world= [WORLD new!]`");
    take_ = take().get();
    if (take_ != nullptr) take_->begin_recording(*this, rate);
    physics_ = world().get();
    physics_->begin(*this);
    playback.scenes_started.push_back(name());
    director().release(*this);
    has_run_ = true;
    first_new_serial_ = director().next_serial();
    composer_ = std::make_shared<ShotComposer>(*this, renderers_, rate, take_);
    MomentRequests* moments = director().service<const FilmSettings>().moments;
    if (moments != nullptr && moments->pending.contains(serial()))
        sampler_ = std::make_shared<MomentSampler>(*this, *composer_, *moments);
    director().service<UserPhases>().begin(*this);
    cycle_->begin(*this);
}

void Scene::prepare() {
    Schedule& schedule = director().schedule();
    for (Object* object : director().kept<Object>()) {
        if (auto* actor = dynamic_cast<Actor*>(object)) {
            actor->travel_bounds = actor->children_bounds = actor->foreseen_bounds = {};
            actor->destinations.clear();
        }
        if (auto* scene_camera = dynamic_cast<SceneCamera*>(object)) scene_camera->will_orbit = false;
        if (auto* liaison = dynamic_cast<Liaison*>(object)) {
            settle_bindings(*liaison);
            liaison->reset_scene_plan();
        }
    }
    planned_end_ = duration().value_or(0);
    double last_end = planned_end_;
    std::optional<Cue::StartCache> starts(std::in_place, director());
    for (Object* object : schedule.enrolled()) {
        auto* cue = dynamic_cast<Cue*>(object);
        if (cue == nullptr) continue;
        cue->prepare();
        if (!duration() && !cue->lasts_as_long_as_scene() && !cue->is_sound() &&
            (std::isfinite(cue->end()) || cue->waits_for_stream()))
            last_end = std::max(last_end, cue->end() / cue->rate());
    }
    const bool has_scripts = !script().is_empty() || schedule.oldest_script();
    planned_end_ = duration() ? last_end : end_with_narration(schedule.enrolled(), last_end, has_scripts);
    starts.reset();
    Liaison::tie_partners(director());
    for (Liaison* liaison : director().kept<Liaison>()) liaison->prepare();
    const std::vector<SceneCamera*> first_cameras = composer_->cameras();
    for (SceneCamera* scene_camera : director().kept<SceneCamera>()) {
        // Other cameras are prepared when they are used, which may be in a later scene with other data.
        if (std::ranges::count(first_cameras, scene_camera) > 0 || scene_camera->will_orbit ||
            extra_cameras.contains(scene_camera->serial()))
            scene_camera->prepare();
    }
    start_actions().run(*this, "the start actions");
    director().service<SensorPhases>().sample(director());
    if (!script().is_empty()) schedule.start(*this, run_in_turn(director().heap, script().blocks(), this));
}

void Scene::end_tick() {
    // By now scripts are waiting, and state machines have begun.
    if (director().schedule().tick() == 0) director().service<SensorPhases>().run_handlers(director());
    tick_actions().run(*this, "the tick actions");
    TickObserver::notify_all(director());
    idle_watch(director()).evaluate_rules();
    if (seconds_to_next_frame() > 0) return take_shot();
    for (SceneRenderer* renderer : renderers_) director().send(renderer, "render!");
    composer_->feed_writers();
}

void Scene::advance_physics() {
    const ScopedValue cause(director().execution.cause, director().causes().of_turn(*physics_));
    const double seconds = 1 / director().schedule().ticks_per_second();
    if (sampler_) return sampler_->advance(*physics_, seconds);
    with_client_rollback(director(), [&] { physics_->advance(seconds, {}); });
}

SceneCamera* Scene::scripted_camera() const {
    SceneCamera* current = composer_->camera();
    return current != own_camera_ ? current : nullptr;
}

SceneCamera& Scene::movable_camera() {
    if (SceneCamera* current = composer_->camera()) return *current;
    if (own_camera_ == nullptr) own_camera_ = &director().make<SceneCamera>();
    return *own_camera_;
}

void Scene::take_shot() {
    composer_->shoot();
}

void Scene::render(const SceneRenderer& renderer) {
    if (&renderer == renderers_.front()) take_shot();
}

void Scene::complete(const SceneRenderer& renderer) {
    if (&renderer == renderers_.front()) composer_->submit_reel();
}

void Scene::warn_of_static_data() const {
    if (frame() < 2) return;
    for (const Liaison* liaison : director().kept<Liaison>()) {
        if (!liaison->was_never_moved() || !liaison->is_seen_among(cast_of<Actor>())) continue;
        director().warn(
            Diagnostic(fmt::format("the time of {} never moves in {}", liaison->description(), description()))
                .hint(fmt::format(
                    "add `PLAY new: run liaison= {};` and list it in `cues=`, or choose a `step=`",
                    liaison->label())),
            liaison->made_at());
    }
}

}  // namespace oscar::classes
