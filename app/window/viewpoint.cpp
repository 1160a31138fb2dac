#include "app/window/viewpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "app/common/camera_controls.hpp"

namespace oscar::app {
namespace {

/// The script statement that recreates this camera.
std::string script_of(const Camera& camera, const Vec3& up) {
    const auto text = [](const Vec3& point, double size) { return point_literal(point, size / 10); };

    return fmt::format("CAMERA new! position= {} focal_point= {}{} view_angle= {:.6g}{};\n",
                       text(camera.position, camera.distance()), text(camera.focal_point, camera.distance()),
                       is_level(camera, up) ? "" : " view_up= " + text(camera.up, 1), camera.view_angle,
                       camera.is_orthographic ? " orthographic= true" : "");
}

}  // namespace

void Viewpoint::apply_to(Shot& shot) {
    script_camera_ = shot.camera;
    up_ = shot.up;
    shot.camera = camera();
}

Camera Viewpoint::camera() const {
    Camera view = script_camera_;
    if (moved_)
        std::tie(view.position, view.focal_point, view.up) =
            std::tie(moved_->position, moved_->focal_point, moved_->up);
    return view;
}

void Viewpoint::steer(const WindowEvent& event, Size window) {
    const Vec2 motion = event.motion / (1.0 * window.height);
    if (event.kind == WindowEvent::Kind::wheel) {
        moved_ = zoomed(camera(), event.motion.y);
    } else {
        moved_ = event.is_secondary ? panned(camera(), motion) : orbited(camera(), up_, motion);
    }
}

void Viewpoint::press(const std::string& key) {
    if (key == "r") moved_.reset();
    if (key == "c") std::cout << script_of(camera(), up_) << std::flush;
}

bool is_quit_key(const std::string& key) {
    return key == "q" || key == "Escape";
}

Size fitted(Size picture, Size window) {
    const double fit = std::min(1.0 * window.width / picture.width, 1.0 * window.height / picture.height);
    const auto side = [&](int pixels) {
        return std::clamp(static_cast<int>(std::lround(pixels * fit)), 1, Size::max_side);
    };
    return {side(picture.width), side(picture.height)};
}

void simplify(Shot& shot, Quality best, bool is_moving) {
    shot.settings.quality = std::min(shot.settings.quality, best);
    if (!is_moving) return;
    shot.shutter_samples.clear();
    shot.camera.aperture = 0;
}

}  // namespace oscar::app
