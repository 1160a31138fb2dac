#include "app/window/player.hpp"

#include <fmt/core.h>

#include <iostream>

#include "app/common/steering.hpp"
#include "app/window/display_window.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar {

namespace {

using Clock = Console::Clock;

std::string script_of(const View& camera, const Vec3& up) {
    const auto text = [](const Vec3& point, double size) { return spell_point(point, size / 10); };

    return fmt::format("CAMERA new! position= {} focal_point= {}{} view_angle= {:.6g}{};\n",
                       text(camera.position, camera.distance()), text(camera.focal_point, camera.distance()),
                       is_level(camera, up) ? "" : " view_up= " + text(camera.up, 1), camera.view_angle,
                       camera.is_orthographic ? " orthographic= true" : "");
}

class Player {
public:
    Player(const Cut& cut, GeometryStore& geometry, Notices& notices, std::string name)
        : cut_(cut),
          window_(OSCAR_LATE("window", open_display_window)(cut.size())),
          pipeline_(geometry, notices, ""),
          name_(std::move(name)) {}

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
                take(*event);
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
        const Size room = window_->size();
        const double fit =
            std::min(1.0 * room.width / cut_.size().width, 1.0 * room.height / cut_.size().height);
        const auto side = [&](int pixels) {
            return std::clamp(static_cast<int>(std::lround(pixels * fit)), 1, Size::longest_side);
        };
        Composition picture =
            cut_.frame(static_cast<double>(frame()), {side(cut_.size().width), side(cut_.size().height)});
        const bool is_moving = is_dragging_ || (is_playing_ && cut_.frames() > 1);
        for (Layer& layer : picture.layers) {
            for (Pane& pane : layer.panes) {
                if (!pane.shot) continue;
                pane.shot->settings.quality =
                    std::min(pane.shot->settings.quality, is_dragging_ ? Quality::draft : Quality::standard);
                if (is_moving || own_camera_) pane.shot->earlier.clear();
                if (is_moving) pane.shot->camera.aperture = 0;
            }
        }
        if (Shot* shot = picture.main_shot()) {
            camera_ = shot->camera;
            if (own_camera_)
                std::tie(shot->camera.position, shot->camera.focal_point, shot->camera.up) =
                    std::tie(own_camera_->position, own_camera_->focal_point, own_camera_->up);
            up_ = shot->up;
        }
        window_->show(pipeline_.draw(picture));
        window_->set_title(fmt::format("OSCAR {} {:.2f} s{}", name_,
                                       static_cast<double>(frame()) / cut_.fps(),
                                       is_playing_ ? "" : " (paused)"));
        shown_frame_ = frame();
        is_stale_ = false;
    }

    void steer(const WindowEvent& event) {
        View& view = own_camera_.emplace(own_camera_.value_or(camera_));
        const Vec2 motion = event.motion / (1.0 * window_->size().height);
        if (event.kind == WindowEvent::Kind::wheel) {
            view = zoomed(view, event.motion.y);
        } else {
            view = event.is_second ? slid(view, motion) : turned(view, up_, motion);
        }
    }

    void press(const std::string& key) {
        if (key == "q" || key == "Escape") is_open_ = false;
        if (key == "space") is_playing_ = !is_playing_;
        if (key == "r") own_camera_.reset();
        if (key == "c") std::cout << script_of(own_camera_.value_or(camera_), up_) << std::flush;
        if (key == "Home") position_ = 0;
        if (key != "Left" && key != "Right") return;
        is_playing_ = false;
        move_by(key == "Left" ? -1 : 1);
    }

    void take(const WindowEvent& event) {
        using enum WindowEvent::Kind;
        is_stale_ = true;
        if (event.kind == closed) is_open_ = false;
        if (event.kind == key) press(event.key);
        if (event.kind == dragged || event.kind == wheel) steer(event);
        if (event.kind == dragged || event.kind == released) is_dragging_ = event.kind == dragged;
    }

    const Cut& cut_;
    std::unique_ptr<DisplayWindow> window_;
    FramePipeline pipeline_;
    std::string name_;
    double position_ = 0;  ///< In frames.
    std::int64_t shown_frame_ = -1;
    View camera_;  ///< The script's camera in the frame that is shown.
    Vec3 up_{0, 1, 0};
    std::optional<View> own_camera_;
    bool is_open_ = true;
    bool is_playing_ = true;
    bool is_dragging_ = false;
    bool is_stale_ = true;
};

}  // namespace

void play_in_window(const Cut& cut, GeometryStore& geometry, Notices& notices, const FrontEndOptions& options,
                    Console& console) {
    Player player(cut, geometry, notices, options.script);
    if (!options.quiet)
        console.tell(
            "drag to turn, right-drag to slide, scroll to zoom; space pauses, arrows step, c prints the "
            "camera, r resets it, q quits\n");
    player.play();
}

}  // namespace oscar
