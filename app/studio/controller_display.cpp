// What the pages are shown.
#include <algorithm>

#include "app/studio/controller.hpp"
#include "app/studio/editing/object_ids.hpp"
#include "app/studio/inspector.hpp"
#include "base/scoped_value.hpp"
#include "classes/scene/scene.hpp"

namespace oscar::app {

void Controller::go_to(std::int64_t frame) {
    const std::optional<recorder::Cut>& cut = result_->cut;
    frame_ = cut ? std::clamp<std::int64_t>(frame, 0, cut->frames() - 1) : 0;
    frame_picture_ = cut ? cut->frame(static_cast<double>(frame_)) : Composition();
    choose_goal();
    must_render_ = true;
}

void Controller::choose_goal() {
    goal_ = {};
    moved_at_ = Clock::now();
    must_publish_objects_ = true;
    if (!result_ || !result_->cut) return;
    goal_ = {.editor = result_->edits.size(), .time = static_cast<double>(frame_) / result_->cut->fps()};
    if (pane() == nullptr) return;
    const Reel& reel = result_->reels[pane()->scene->reel];
    if (std::ranges::count(result_->late_objects_for(reel.identity), selection_, &RunResult::LateObject::id) >
        0)
        return;
    goal_ = {.scene = reel.identity,
             .time = std::clamp(pane()->scene->time, 0.0, static_cast<double>(reel.frames - 1) / reel.fps)};
}

Composition Controller::picture() const {
    Composition shown = frame_picture_;
    if (Shot* shot = camera_override_ && pane() != nullptr ? &*scene_pane(shown, pane_)->shot : nullptr) {
        std::tie(shot->camera.position, shot->camera.focal_point, shot->camera.up) =
            std::tie(camera_override_->position, camera_override_->focal_point, camera_override_->up);
        shot->shutter_samples.clear();
    }
    return shown;
}

const Camera& Controller::view() const {
    if (pane() == nullptr) throw Error("this frame shows no scene");
    return camera_override_ ? *camera_override_ : pane()->shot->camera;
}

void Controller::render(Composition shown, bool is_of_film) {
    must_render_ = false;
    renderer_.submit({result_, std::move(shown), frame_, pane_, is_playing_, is_of_film});
}

void Controller::render_draft() {
    Composition shown = picture();
    Pane* pane = scene_pane(shown, pane_);
    if (pane == nullptr || classes::Scene::running() == nullptr) return;
    const ScopedValue timing(handling_since_, std::optional(Clock::now()));
    Shot shot = preview_run_->snapshot();
    if (camera_override_ || shot.camera.identity == 0 || shot.camera.identity != pane->shot->camera.identity)
        shot.camera = pane->shot->camera;
    shot.settings.size = pane->shot->settings.size;
    // An editor's overlays are mixed with the scene's.
    if (result_->edits.empty()) pane->overlays = shot.overlays;
    pane->backdrop_colors = shot.background;
    pane->shot = std::move(shot);
    render(std::move(shown), false);
}

void Controller::publish_film() {
    constexpr std::size_t max_shown_bytes = 200 << 10;
    Json film{{"name", file_.path()},
              {"text", file_.text().substr(0, max_shown_bytes)},
              {"frames", 0},
              {"lanes", Json::array()}};
    if (result_ && result_->cut) {
        const recorder::Cut& cut = *result_->cut;
        film.update({{"frames", cut.frames()},
                     {"fps", cut.fps()},
                     {"width", cut.size().width},
                     {"height", cut.size().height}});
        for (const Lane& lane : result_->lanes)
            film["lanes"].push_back(
                {{"id", lane.id}, {"label", lane.label}, {"bars", lane.bars}, {"keys", lane.keys}});
    }
    bus_.publish("film", std::move(film));
}

void Controller::publish_state() {
    Json state{{"is_shooting", readiness_ == Readiness::shooting},
               {"can_undo", file_.can_undo()},
               {"can_redo", file_.can_redo()},
               {"error", nullptr}};
    if (failure_)
        state["error"] = {{"report", failure_->report()},
                          {"line", failure_->location.file == file_.path() ? failure_->location.line : 0}};
    bus_.publish("state", std::move(state));
}

void Controller::publish_objects() {
    const ScopedValue timing(handling_since_, std::optional(Clock::now()));
    must_publish_objects_ = false;
    try {
        Json groups = object_tree();
        Json later = Json::array();
        for (const RunResult::LateObject& one : result_->late_objects_for(goal_.scene))
            later.push_back(
                {{"id", one.id}, {"label", one.label}, {"class", one.type}, {"depth", 0}, {"is_off", false}});
        groups.push_back({{"title", "Made after this scene"}, {"count", later.size()}, {"entries", later}});
        bus_.publish("objects", {{"groups", groups}});
        bus_.publish("inspector", {{"object", inspect(selection_, *syntax_)}, {"frame", frame_}});
        bus_.publish("controls", script_controls(*syntax_));
        publish_handles();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        bus_.announce(error);
    }
    objects_published_at_ = Clock::now();
}

void Controller::publish_handles(const Vec3& shift) {
    const bool has_scene = pane() != nullptr;
    bus_.publish("handles",
                 {{"handles", has_scene ? handles(object_with_id(selection_), view(), shift) : Json::array()},
                  {"frame", frame_}});
}

}  // namespace oscar::app
