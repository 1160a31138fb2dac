#include "app/common/camera_controls.hpp"

#include <fmt/format.h>

#include "stage/framing.hpp"

namespace oscar::app {

Camera orbited(Camera view, const Vec3& up, const Vec2& motion) {
    constexpr double degrees_per_height = 180;
    const Quat turn = rotation_about(up, -motion.x * degrees_per_height) *
                      rotation_about(view.axes()[0], -motion.y * degrees_per_height);
    view.position = view.focal_point + turn * (view.position - view.focal_point);
    view.up = glm::normalize(turn * view.up);
    return view;
}

Camera panned(Camera view, const Vec2& motion) {
    const Vec3 shift = view.axes() * Vec3(-motion.x, motion.y, 0) * (2 * view.half_height());
    view.focal_point += shift;
    view.position += shift;
    return view;
}

Camera zoomed(Camera view, double clicks) {
    view.position = view.focal_point + (view.position - view.focal_point) / std::pow(1.15, clicks);
    return view;
}

bool is_level(const Camera& view, const Vec3& up) {
    return glm::distance(orthogonal_up(up, view.position - view.focal_point), view.up) < 1e-6;
}

std::string length_literal(double length, double size) {
    const double unit = std::pow(10, std::floor(std::log10(size)) - 3);
    return fmt::format("{:.12g}", std::round(length / unit) * unit + 0.0);
}

std::string point_literal(const Vec3& point, double size) {
    return fmt::format("({}, {}, {})", length_literal(point.x, size), length_literal(point.y, size),
                       length_literal(point.z, size));
}

}  // namespace oscar::app
