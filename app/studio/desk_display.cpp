// What the pages are shown.
#include <algorithm>

#include "app/studio/desk.hpp"
#include "app/studio/editing/naming.hpp"
#include "app/studio/inspector.hpp"
#include "base/temporarily.hpp"
#include "classes/scene/scene.hpp"

namespace oscar {

void Desk::go_to(std::int64_t frame) {
    const std::optional<Cut>& cut = rushes_->cut;
    frame_ = cut ? std::clamp<std::int64_t>(frame, 0, cut->frames() - 1) : 0;
    frame_picture_ = cut ? cut->frame(static_cast<double>(frame_)) : Composition();
    choose_goal();
    must_paint_ = true;
}

void Desk::choose_goal() {
    goal_ = {};
    moved_at_ = Clock::now();
    must_tell_objects_ = true;
    if (!rushes_ || !rushes_->cut) return;
    goal_ = {.editor = rushes_->edits.size(), .time = static_cast<double>(frame_) / rushes_->cut->fps()};
    if (pane() == nullptr) return;
    const Reel& reel = rushes_->reels[pane()->scene->reel];
    if (std::ranges::count(rushes_->latecomers_for(reel.identity), selection_, &Rushes::Latecomer::id) > 0)
        return;
    goal_ = {.scene = reel.identity,
             .time = std::clamp(pane()->scene->time, 0.0, static_cast<double>(reel.frames - 1) / reel.fps)};
}

Composition Desk::picture() const {
    Composition shown = frame_picture_;
    if (Shot* shot = own_view_ && pane() != nullptr ? &*scene_pane(shown, pane_)->shot : nullptr) {
        std::tie(shot->camera.position, shot->camera.focal_point, shot->camera.up) =
            std::tie(own_view_->position, own_view_->focal_point, own_view_->up);
        shot->earlier.clear();
    }
    return shown;
}

const View& Desk::view() const {
    if (pane() == nullptr) throw Error("this frame shows no scene");
    return own_view_ ? *own_view_ : pane()->shot->camera;
}

void Desk::paint(Composition shown, bool is_of_film) {
    must_paint_ = false;
    painter_.paint({rushes_, std::move(shown), frame_, pane_, is_playing_, is_of_film});
}

void Desk::paint_draft() {
    Composition shown = picture();
    Pane* pane = scene_pane(shown, pane_);
    if (pane == nullptr || Scene::running() == nullptr) return;
    const Temporarily timing(handling_since_, std::optional(Clock::now()));
    Shot shot = preview_run_->snapshot();
    if (own_view_ || shot.camera.identity == 0 || shot.camera.identity != pane->shot->camera.identity)
        shot.camera = pane->shot->camera;
    shot.settings.size = pane->shot->settings.size;
    // An editor's overlays are mixed with the scene's.
    if (rushes_->edits.empty()) pane->overlays = shot.overlays;
    pane->paper = shot.background;
    pane->shot = std::move(shot);
    paint(std::move(shown), false);
}

void Desk::tell_film() {
    constexpr std::size_t longest_shown = 200 << 10;
    Json film{{"name", file_.path()},
              {"text", file_.text().substr(0, longest_shown)},
              {"frames", 0},
              {"lanes", Json::array()}};
    if (rushes_ && rushes_->cut) {
        const Cut& cut = *rushes_->cut;
        film.update({{"frames", cut.frames()},
                     {"fps", cut.fps()},
                     {"width", cut.size().width},
                     {"height", cut.size().height}});
        for (const Lane& lane : rushes_->lanes)
            film["lanes"].push_back(
                {{"id", lane.id}, {"label", lane.label}, {"bars", lane.bars}, {"keys", lane.keys}});
    }
    bulletin_.publish("film", std::move(film));
}

void Desk::tell_state() {
    Json state{{"is_shooting", readiness_ == Readiness::shooting},
               {"can_undo", file_.can_undo()},
               {"can_redo", file_.can_redo()},
               {"error", nullptr}};
    if (failure_)
        state["error"] = {{"report", failure_->report()},
                          {"line", failure_->location.file == file_.path() ? failure_->location.line : 0}};
    bulletin_.publish("state", std::move(state));
}

void Desk::tell_objects() {
    const Temporarily timing(handling_since_, std::optional(Clock::now()));
    must_tell_objects_ = false;
    try {
        Json groups = object_tree();
        Json later = Json::array();
        for (const Rushes::Latecomer& one : rushes_->latecomers_for(goal_.scene))
            later.push_back(
                {{"id", one.id}, {"label", one.label}, {"class", one.type}, {"depth", 0}, {"is_off", false}});
        groups.push_back({{"title", "Made after this scene"}, {"count", later.size()}, {"entries", later}});
        bulletin_.publish("objects", {{"groups", groups}});
        bulletin_.publish("inspector", {{"object", inspect(selection_, *syntax_)}, {"frame", frame_}});
        bulletin_.publish("controls", script_controls(*syntax_));
        tell_handles();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        bulletin_.announce(error);
    }
    objects_told_at_ = Clock::now();
}

void Desk::tell_handles(const Vec3& shift) {
    const bool has_scene = pane() != nullptr;
    bulletin_.publish(
        "handles", {{"handles", has_scene ? handles(object_with(selection_), view(), shift) : Json::array()},
                    {"frame", frame_}});
}

}  // namespace oscar
