#include "renderers/common/thin_sticks.hpp"

#include <algorithm>

namespace oscar::renderers {
namespace {

void mark_line(Vec2 from, Vec2 to, Size size, std::vector<bool>& marks) {
    const Vec2 corner(size.width - 1, size.height - 1);
    Range inside{0, 1};
    for (int axis = 0; axis < 2; ++axis) {
        const double run = to[axis] != from[axis] ? to[axis] - from[axis] : 1e-9;
        const double t_enter = (-1 - from[axis]) / run;
        const double t_exit = (corner[axis] + 2 - from[axis]) / run;
        inside = {std::max(inside.low, std::min(t_enter, t_exit)),
                  std::min(inside.high, std::max(t_enter, t_exit))};
    }
    if (!(inside.low <= inside.high)) return;
    const Vec2 first = glm::mix(from, to, inside.low);
    const Vec2 span = glm::mix(from, to, inside.high) - first;
    const int steps = 1 + static_cast<int>(std::max(std::abs(span.x), std::abs(span.y)));
    for (int step = 0; step <= steps; ++step) {
        const Vec2 position = first + span * (static_cast<double>(step) / steps);
        const glm::ivec2 low(glm::clamp(position - 0.5, Vec2(0), corner));
        const glm::ivec2 high(glm::clamp(position + 0.5, Vec2(0), corner));
        for (const std::size_t y : {low.y, high.y})
            marks[y * size.width + low.x] = marks[y * size.width + high.x] = true;
    }
}

}  // namespace

std::vector<bool> pixels_of_thin_sticks(const Scenery& scenery, Size size) {
    constexpr double thin_radius = 0.6;  // pixels
    const Vec2 centre = Vec2(size.width, size.height) / 2.0;
    const double zoom = centre.y / scenery.half_height;
    std::vector<bool> marks;
    for (const Scenery::SceneInstance& object : scenery.instances) {
        if (!object.geometry->is<ParticleSet>()) continue;
        const auto& geometry = object.geometry->as<ParticleSet>();
        const double radius =
            geometry.stick_radius * std::cbrt(std::abs(glm::determinant(Mat3(object.transform))));
        for (std::size_t i = 0; i < geometry.stick_count(); ++i) {
            const Vec3 from =
                transform_point(object.transform, Vec3(geometry.points[(*geometry.bonds)[i][0]]));
            const Vec3 to = transform_point(object.transform, Vec3(geometry.points[(*geometry.bonds)[i][1]]));
            const Vec2 scales(scenery.perspective_scale(from.z), scenery.perspective_scale(to.z));
            if (std::min(scales.x, scales.y) < 1e-6 ||
                radius * zoom > thin_radius * std::max(scales.x, scales.y))
                continue;
            marks.resize(static_cast<std::size_t>(size.width) * size.height);
            mark_line(centre + Vec2(from.x, -from.y) / scales.x * zoom,
                      centre + Vec2(to.x, -to.y) / scales.y * zoom, size, marks);
        }
    }
    return marks;
}

}  // namespace oscar::renderers
