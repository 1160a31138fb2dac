// The table of requests, and those that edit nothing.
#include "app/common/camera_controls.hpp"
#include "app/studio/controller.hpp"
#include "app/studio/editing/object_ids.hpp"
#include "classes/cast/actor.hpp"
#include "classes/controls/picking.hpp"
#include "stage/film_results.hpp"

namespace oscar::app {

const std::map<std::string, Controller::Request>& Controller::requests() {
    using enum Readiness;
    static const std::map<std::string, Request> all{
        {"seek", {shooting, &Controller::seek}},
        {"steer", {shooting, &Controller::steer}},
        {"reset_view", {shooting, &Controller::reset_view}},
        {"select", {shooting, &Controller::select}},
        {"pane", {shooting, &Controller::choose_pane}},
        {"record", {previewing, &Controller::record}},
        {"undo", {previewing, &Controller::undo_or_redo}},
        {"redo", {previewing, &Controller::undo_or_redo}},
        {"run_again", {previewing, &Controller::run_again}},
        {"click", {objects, &Controller::click}},
        {"keep_view", {objects, &Controller::keep_view}},
        {"set", {objects, &Controller::set}},
        {"move", {objects, &Controller::move}},
        {"key", {objects, &Controller::set_key}},
        {"shift_key", {objects, &Controller::shift_key}},
        {"say", {objects, &Controller::run_console_line}},
        {"act", {objects, &Controller::run_script_action}},
    };
    return all;
}

Vec2 Controller::pair_in(const Json& request, const char* name) {
    constexpr double largest = 100;
    return request.contains(name)
               ? glm::clamp(Vec2(request[name].at(0).get<double>(), request[name].at(1).get<double>()),
                            -largest, largest)
               : Vec2(0);
}

void Controller::seek(const Json& request) {
    is_playing_ = request.value("is_playing", false);
    frame_ = std::llround(std::clamp<double>(request.at("frame"), 0, max_frames));
    if (result_) go_to(frame_);
}

void Controller::steer(const Json& request) {
    constexpr double near_pole = 0.02;
    constexpr double max_clicks = 20;
    Camera moved = panned(view(), pair_in(request, "slide"));
    if (const Camera near = zoomed(moved, std::clamp(request.value("zoom", 0.0), -max_clicks, max_clicks));
        near.distance() < max_geometry_size &&
        near.distance() > 1e-9 * std::max(glm::length(near.focal_point), 1e-20))
        moved = near;
    // It stops short of going over a pole, so that up stays up.
    const Vec3 up = pane()->shot->up;
    const Vec2 turn = pair_in(request, "turn");
    const Camera whole = orbited(moved, up, turn);
    const bool would_tip = glm::dot(whole.up, up) < std::min(near_pole, glm::dot(moved.up, up));
    camera_override_ = would_tip ? orbited(moved, up, {turn.x, 0}) : whole;
    is_steering_ = must_render_ = true;
    if (goal_.scene != 0) return;
    selection_.clear();  // it was an editor's object, and an editor has no camera to edit
    choose_goal();
}

void Controller::reset_view(const Json& /*request*/) {
    // A page that has gone may have left a gesture half done.
    if (readiness_ != Readiness::shooting && script_ && script_ != result_->script) {
        script_ = result_->script;
        must_restart_preview_ = true;
    }
    camera_override_.reset();
    is_steering_ = false;
    must_render_ = must_publish_objects_ = true;
}

void Controller::select(const Json& request) {
    selection_ = request.at("id");
    choose_goal();
}

void Controller::choose_pane(const Json& request) {
    const std::size_t index = request.at("place");
    if (std::exchange(pane_, index) == index) return;
    camera_override_.reset();
    choose_goal();
    must_render_ = true;
}

void Controller::click(const Json& request) {
    const auto hit = pane() != nullptr ? classes::pick(view(), pair_in(request, "at")) : std::nullopt;
    // The ground fills the picture, and would catch every click that is meant to deselect.
    selection_ = hit && !hit->actor->is_ground() ? id_of(*hit->actor->script_object()) : "";
    choose_goal();
}

void Controller::undo_or_redo(const Json& request) {
    const bool is_undo = request["do"] == "undo";
    if (!(is_undo ? file_.can_undo() : file_.can_redo())) return;
    if (is_undo) {
        file_.undo();
    } else {
        file_.redo();
    }
    job_ = {RunJob::Kind::undone, file_.text()};
    previous_value_.reset();
}

void Controller::run_again(const Json& /*request*/) {
    job_ = {.text = file_.text()};
}

void Controller::record(const Json& /*request*/) {
    if (recording_ && !recording_->is_over()) return recording_->stop();
    recording_.emplace(line_,
                       [this](std::string message) { bus_.publish_raw("recording", std::move(message)); });
}

}  // namespace oscar::app
