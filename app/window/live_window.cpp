#include "app/window/live_window.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/late_library.hpp"
#include "classes/controls/live_control.hpp"
#include "classes/scene/scene.hpp"

namespace oscar::app {
namespace {

using ActionKind = classes::UserAction::Kind;
using EventKind = WindowEvent::Kind;

}  // namespace

LiveWindow::LiveWindow(engine::Run& run, const FrontEndOptions& options, Console& console)
    : run_(run),
      options_(options),
      console_(console),
      window_(OSCAR_LATE("window", make_display_window)()),
      painter_(run.geometry(), run.notices()) {
    run.user_input().attend();
}

bool LiveWindow::is_showing() const {
    const classes::Scene* scene = run_.playing_scene();
    return scene != nullptr && run_.user_input().is_open_for(scene->serial());
}

void LiveWindow::open() {
    window_->open(run_.playing_scene()->picture_size());
    if (!options_.quiet)
        console_.print(
            "drag to turn, right-drag to slide, scroll to zoom; space pauses, c prints the camera, r resets "
            "it, "
            "q quits; hold Ctrl for any of these that the script takes\n");
}

Size LiveWindow::picture_size() const {
    return fitted(run_.playing_scene()->picture_size(), window_->size());
}

void LiveWindow::refresh_picture(bool is_late) {
    using namespace std::chrono_literals;
    // In this order, so that a picture which is finished in between is not lost.
    const bool is_busy = painter_.is_busy();
    if (const std::optional<Image> picture = painter_.take_picture()) {
        window_->show(*picture);
        has_picture_ = true;
    }
    const classes::Scene& scene = *run_.playing_scene();
    const bool is_new_scene = shown_scene_ != scene.serial();
    const bool is_new_frame = shown_frame_ != scene.frame();
    // Between frames only the user can change the view. A scene that lags spends little on its pictures.
    const Clock::duration age = Clock::now() - shown_at_;
    if (!is_new_scene && (is_busy || (age < 100ms && is_late) || (age < 50ms && !is_new_frame))) return;

    Shot shot = run_.snapshot();
    shot.settings.size = picture_size();
    // A camera that framed the actors anew during a drag would pull them further, and so on without end.
    if (shot.camera.identity == 0 && is_button_down_ && !is_new_scene)
        shot.camera = viewpoint_.script_camera();
    viewpoint_.apply_to(shot);
    shown_scene_ = scene.serial();
    shown_frame_ = scene.frame();
    shown_at_ = Clock::now();
    if (!is_busy) painter_.start(std::move(shot));
}

void LiveWindow::update_title() {
    const classes::LiveControl& control = classes::LiveControl::of(run_.playing_director());
    std::string title = fmt::format("OSCAR {} {:.1f} s", options_.script, run_.playing_scene()->time());
    if (!control.mode().empty()) title += ", " + control.mode();
    if (const Object* selected = control.selection()) title += ", " + selected->label();
    if (is_paused_) title += " (paused)";
    if (title != title_) window_->set_title(title_ = title);
}

void LiveWindow::serve(Clock::duration time_left) {
    if (shown_scene_ == 0) open();
    refresh_picture(time_left < Clock::duration::zero());
    if (has_picture_) update_title();
    // Whole milliseconds, or the last fraction of one would be spent spinning.
    const std::chrono::duration<double> wait = std::chrono::ceil<std::chrono::milliseconds>(time_left);
    for (auto event = window_->next_event(std::max(wait.count(), 0.0)); event;
         event = window_->next_event(0)) {
        // A key repeats only as fast as the scene takes it.
        const bool is_surplus = event->kind == EventKind::key_repeat && (must_wait() || !events_.empty());
        if (!is_surplus) events_.push_back(std::move(*event));
    }
    handle_events();
}

void LiveWindow::handle_events() {
    for (; !events_.empty() && !must_wait() && !is_closing_; events_.pop_front()) {
        const WindowEvent& event = events_.front();
        if (event.kind == EventKind::closed) {
            is_closing_ = true;
        } else if (!event.key.empty()) {
            handle_key(event);
        } else if (event.kind != EventKind::resized) {
            handle_pointer(event);
        }
    }
}

void LiveWindow::handle_key(const WindowEvent& event) {
    if (event.kind == EventKind::key_up) return actions_.push_back({ActionKind::key_up, event.key});
    const bool is_repeat = event.kind == EventKind::key_repeat;
    // The script gets even a key that it does not take now, since it may ask later whether that is held.
    const bool reaches_script = !event.has_control && !is_paused_;
    if (reaches_script)
        actions_.push_back({is_repeat ? ActionKind::key_repeat : ActionKind::key_down, event.key});
    if (is_repeat ||
        (reaches_script && classes::LiveControl::of(run_.playing_director()).takes_key(event.key)))
        return;
    viewpoint_.press(event.key);
    if (event.key == " ") is_paused_ = !is_paused_;
    if (is_quit_key(event.key)) is_closing_ = true;
}

void LiveWindow::handle_pointer(const WindowEvent& event) {
    pointer_ = event.kind != EventKind::left ? std::optional(event.position) : std::nullopt;
    const bool is_taken = is_button_down_ && classes::LiveControl::of(run_.playing_director()).has_drag();
    if (event.kind == EventKind::wheel || (event.kind == EventKind::dragged && !is_taken))
        viewpoint_.steer(event, window_->size());
    if (event.is_secondary) return;
    if (event.kind == EventKind::pressed && !event.has_control && !is_paused_) {
        actions_.push_back({ActionKind::press});
        is_button_down_ = true;
    }
    if (event.kind == EventKind::released && std::exchange(is_button_down_, false))
        actions_.push_back({ActionKind::release});
}

void LiveWindow::hand_over() {
    classes::UserAction action;
    if (!actions_.empty()) {
        action = std::move(actions_.front());
        actions_.pop_front();
    }
    if (pointer_) action.pointer = {viewpoint_.camera(), *pointer_ / (1.0 * picture_size().height)};
    if (is_closing_) {
        action.kind = ActionKind::quit;
        window_.reset();
    }
    run_.user_input().add(run_.playing_director().schedule().tick() + 1, action);
}

}  // namespace oscar::app
