// The table of requests, and those that edit nothing.
#include "app/common/steering.hpp"
#include "app/studio/desk.hpp"
#include "app/studio/editing/naming.hpp"
#include "app/studio/pointing.hpp"
#include "classes/cast/actor.hpp"
#include "stage/film_results.hpp"

namespace oscar {

const std::map<std::string, Desk::Request>& Desk::requests() {
    using enum Readiness;
    static const std::map<std::string, Request> all{
        {"seek", {shooting, &Desk::seek}},
        {"steer", {shooting, &Desk::steer}},
        {"reset_view", {shooting, &Desk::reset_view}},
        {"select", {shooting, &Desk::select}},
        {"pane", {shooting, &Desk::choose_pane}},
        {"record", {rehearsing, &Desk::record}},
        {"undo", {rehearsing, &Desk::undo_or_redo}},
        {"redo", {rehearsing, &Desk::undo_or_redo}},
        {"run_again", {rehearsing, &Desk::run_again}},
        {"click", {objects, &Desk::click}},
        {"keep_view", {objects, &Desk::keep_view}},
        {"set", {objects, &Desk::set}},
        {"move", {objects, &Desk::move}},
        {"key", {objects, &Desk::set_key}},
        {"shift_key", {objects, &Desk::shift_key}},
        {"say", {objects, &Desk::say}},
        {"act", {objects, &Desk::act}},
    };
    return all;
}

Vec2 Desk::pair_in(const Json& request, const char* name) {
    constexpr double largest = 100;
    return request.contains(name)
               ? glm::clamp(Vec2(request[name].at(0).get<double>(), request[name].at(1).get<double>()),
                            -largest, largest)
               : Vec2(0);
}

void Desk::seek(const Json& request) {
    is_playing_ = request.value("is_playing", false);
    frame_ = std::llround(std::clamp<double>(request.at("frame"), 0, most_frames));
    if (rushes_) go_to(frame_);
}

void Desk::steer(const Json& request) {
    constexpr double near_pole = 0.02;
    constexpr double most_clicks = 20;
    View moved = slid(view(), pair_in(request, "slide"));
    if (const View near = zoomed(moved, std::clamp(request.value("zoom", 0.0), -most_clicks, most_clicks));
        near.distance() < largest_size &&
        near.distance() > 1e-9 * std::max(glm::length(near.focal_point), 1e-20))
        moved = near;
    // It stops short of going over a pole, so that up stays up.
    const Vec3 up = pane()->shot->up;
    const Vec2 turn = pair_in(request, "turn");
    const View whole = turned(moved, up, turn);
    const bool would_tip = glm::dot(whole.up, up) < std::min(near_pole, glm::dot(moved.up, up));
    own_view_ = would_tip ? turned(moved, up, {turn.x, 0}) : whole;
    is_steering_ = must_paint_ = true;
    if (goal_.scene != 0) return;
    selection_.clear();  // it was an editor's object, and an editor has no camera to edit
    choose_goal();
}

void Desk::reset_view(const Json& /*request*/) {
    // A page that has gone may have left a gesture half done.
    if (readiness_ != Readiness::shooting && script_ && script_ != rushes_->script) {
        script_ = rushes_->script;
        must_rehearse_ = true;
    }
    own_view_.reset();
    is_steering_ = false;
    must_paint_ = must_tell_objects_ = true;
}

void Desk::select(const Json& request) {
    selection_ = request.at("id");
    choose_goal();
}

void Desk::choose_pane(const Json& request) {
    const std::size_t place = request.at("place");
    if (std::exchange(pane_, place) == place) return;
    own_view_.reset();
    choose_goal();
    must_paint_ = true;
}

void Desk::click(const Json& request) {
    const std::optional<Hit> hit = pane() != nullptr ? pick(view(), pair_in(request, "at")) : std::nullopt;
    // The ground fills the picture, and would catch every click that is meant to deselect.
    selection_ = hit && !hit->actor->is_ground() ? id_of(*hit->actor->face()) : "";
    choose_goal();
}

void Desk::undo_or_redo(const Json& request) {
    const bool is_undo = request["do"] == "undo";
    if (!(is_undo ? file_.can_undo() : file_.can_redo())) return;
    if (is_undo) {
        file_.undo();
    } else {
        file_.redo();
    }
    order_ = {Order::Kind::undone, file_.text()};
    former_value_.reset();
}

void Desk::run_again(const Json& /*request*/) {
    order_ = {.text = file_.text()};
}

void Desk::record(const Json& /*request*/) {
    if (recording_ && !recording_->is_over()) return recording_->stop();
    recording_.emplace(
        line_, [this](std::string message) { bulletin_.publish_as_is("recording", std::move(message)); });
}

}  // namespace oscar
