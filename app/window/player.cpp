#include "app/window/player.hpp"

#include <fmt/core.h>

#include "app/window/viewpoint.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar::app {

namespace {

using Clock = Console::Clock;

class Player {
public:
    Player(const recorder::Cut& cut, geometry::GeometryStore& geometry, Notices& notices, std::string name)
        : cut_(cut),
          window_(OSCAR_LATE("window", make_display_window)()),
          pipeline_(geometry, notices, ""),
          name_(std::move(name)) {
        window_->open(cut.size());
    }

    void play() {
        constexpr double idle_seconds = 0.1;
        for (auto before = Clock::now(); is_open_;) {
            check_interrupt();
            if (is_stale_ || shown_frame_ != frame()) draw();
            const double wait = is_playing_ ? (1 - glm::fract(position_)) / cut_.fps() -
                                                  std::chrono::duration<double>(Clock::now() - before).count()
                                            : idle_seconds;
            const bool was_playing = is_playing_;
            for (auto event = window_->next_event(std::clamp(wait, 0.001, idle_seconds)); event;
                 event = window_->next_event(0))
                handle_event(*event);
            const auto now = Clock::now();
            if (was_playing && is_playing_)
                move_by(std::chrono::duration<double>(now - before).count() * cut_.fps());
            before = now;
        }
    }

private:
    std::int64_t frame() const { return static_cast<std::int64_t>(position_); }
    void move_by(double frames) {
        const auto length = static_cast<double>(cut_.frames());
        position_ = std::fmod(position_ + frames + length, length);
    }

    void draw() {
        Composition picture = cut_.frame(static_cast<double>(frame()), fitted(cut_.size(), window_->size()));
        const bool is_moving = is_dragging_ || (is_playing_ && cut_.frames() > 1);
        for (Layer& layer : picture.layers) {
            for (Pane& pane : layer.panes) {
                if (!pane.shot) continue;
                simplify(*pane.shot, is_dragging_ ? Quality::draft : Quality::standard, is_moving);
                if (viewpoint_.is_moved()) pane.shot->shutter_samples.clear();
            }
        }
        if (Shot* shot = picture.main_shot()) viewpoint_.apply_to(*shot);
        window_->show(pipeline_.draw(picture));
        window_->set_title(fmt::format("OSCAR {} {:.2f} s{}", name_,
                                       static_cast<double>(frame()) / cut_.fps(),
                                       is_playing_ ? "" : " (paused)"));
        shown_frame_ = frame();
        is_stale_ = false;
    }

    void press(const std::string& key) {
        viewpoint_.press(key);
        if (is_quit_key(key)) is_open_ = false;
        if (key == " ") is_playing_ = !is_playing_;
        if (key == "Home") position_ = 0;
        if (key != "ArrowLeft" && key != "ArrowRight") return;
        is_playing_ = false;
        move_by(key == "ArrowLeft" ? -1 : 1);
    }

    void handle_event(const WindowEvent& event) {
        using enum WindowEvent::Kind;
        if (event.kind == moved || event.kind == left || event.kind == key_up) return;
        is_stale_ = true;
        if (event.kind == closed) is_open_ = false;
        if (event.kind == key_down || event.kind == key_repeat) press(event.key);
        if (event.kind == dragged || event.kind == wheel) viewpoint_.steer(event, window_->size());
        if (event.kind == dragged || event.kind == released) is_dragging_ = event.kind == dragged;
    }

    const recorder::Cut& cut_;
    std::unique_ptr<DisplayWindow> window_;
    engine::FramePipeline pipeline_;
    std::string name_;
    double position_ = 0;  ///< The playhead, in frames.
    std::int64_t shown_frame_ = -1;
    Viewpoint viewpoint_;
    bool is_open_ = true;
    bool is_playing_ = true;
    bool is_dragging_ = false;
    bool is_stale_ = true;
};

}  // namespace

void play_in_window(const recorder::Cut& cut, geometry::GeometryStore& geometry, Notices& notices,
                    const FrontEndOptions& options, Console& console) {
    Player player(cut, geometry, notices, options.script);
    if (!options.quiet)
        console.print(
            "drag to turn, right-drag to slide, scroll to zoom; space pauses, arrows step, c prints the "
            "camera, r resets it, q quits\n");
    player.play();
}

}  // namespace oscar::app
