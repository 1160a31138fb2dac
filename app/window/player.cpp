#include "app/window/player.hpp"

#include <fmt/core.h>

#include <iostream>

#include "app/common/camera_controls.hpp"
#include "app/window/display_window.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "engine/shooting/pipeline.hpp"

namespace oscar::app {

namespace {

using Clock = Console::Clock;

/// The script statement that recreates this camera.
std::string script_of(const Camera& camera, const Vec3& up) {
    const auto text = [](const Vec3& point, double size) { return point_literal(point, size / 10); };

    return fmt::format("CAMERA new! position= {} focal_point= {}{} view_angle= {:.6g}{};\n",
                       text(camera.position, camera.distance()), text(camera.focal_point, camera.distance()),
                       is_level(camera, up) ? "" : " view_up= " + text(camera.up, 1), camera.view_angle,
                       camera.is_orthographic ? " orthographic= true" : "");
}

class Player {
public:
    Player(const recorder::Cut& cut, geometry::GeometryStore& geometry, Notices& notices, std::string name)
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
        const Size window_size = window_->size();
        const double fit = std::min(1.0 * window_size.width / cut_.size().width,
                                    1.0 * window_size.height / cut_.size().height);
        const auto side = [&](int pixels) {
            return std::clamp(static_cast<int>(std::lround(pixels * fit)), 1, Size::max_side);
        };
        Composition picture =
            cut_.frame(static_cast<double>(frame()), {side(cut_.size().width), side(cut_.size().height)});
        const bool is_moving = is_dragging_ || (is_playing_ && cut_.frames() > 1);
        for (Layer& layer : picture.layers) {
            for (Pane& pane : layer.panes) {
                if (!pane.shot) continue;
                pane.shot->settings.quality =
                    std::min(pane.shot->settings.quality, is_dragging_ ? Quality::draft : Quality::standard);
                if (is_moving || camera_override_) pane.shot->shutter_samples.clear();
                if (is_moving) pane.shot->camera.aperture = 0;
            }
        }
        if (Shot* shot = picture.main_shot()) {
            camera_ = shot->camera;
            if (camera_override_)
                std::tie(shot->camera.position, shot->camera.focal_point, shot->camera.up) =
                    std::tie(camera_override_->position, camera_override_->focal_point, camera_override_->up);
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
        Camera& view = camera_override_.emplace(camera_override_.value_or(camera_));
        const Vec2 motion = event.motion / (1.0 * window_->size().height);
        if (event.kind == WindowEvent::Kind::wheel) {
            view = zoomed(view, event.motion.y);
        } else {
            view = event.is_secondary ? panned(view, motion) : orbited(view, up_, motion);
        }
    }

    void press(const std::string& key) {
        if (key == "q" || key == "Escape") is_open_ = false;
        if (key == "space") is_playing_ = !is_playing_;
        if (key == "r") camera_override_.reset();
        if (key == "c") std::cout << script_of(camera_override_.value_or(camera_), up_) << std::flush;
        if (key == "Home") position_ = 0;
        if (key != "Left" && key != "Right") return;
        is_playing_ = false;
        move_by(key == "Left" ? -1 : 1);
    }

    void handle_event(const WindowEvent& event) {
        using enum WindowEvent::Kind;
        is_stale_ = true;
        if (event.kind == closed) is_open_ = false;
        if (event.kind == key) press(event.key);
        if (event.kind == dragged || event.kind == wheel) steer(event);
        if (event.kind == dragged || event.kind == released) is_dragging_ = event.kind == dragged;
    }

    const recorder::Cut& cut_;
    std::unique_ptr<DisplayWindow> window_;
    engine::FramePipeline pipeline_;
    std::string name_;
    double position_ = 0;  ///< The playhead, in frames.
    std::int64_t shown_frame_ = -1;
    Camera camera_;  ///< The script's camera in the frame that is shown.
    Vec3 up_{0, 1, 0};
    std::optional<Camera> camera_override_;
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
