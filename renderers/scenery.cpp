#include "renderers/scenery.hpp"

#include <algorithm>
#include <cmath>

namespace oscar {
namespace {

/// Centres the ground's unit disc under the camera, and widens it until its edge is all but the horizon.
Mat4 spread_ground(const Mat4& transform, double& radius) {
    constexpr double widths = 40;
    const Vec3 normal = glm::normalize(glm::cross(Vec3(transform[2]), Vec3(transform[0])));
    // A hair farther from the camera, so that what stands on it does not fight it for the same pixels.
    const double offset = glm::dot(normal, Vec3(transform[3])) * 1.0002;
    radius = widths * std::max(1.0, 2 * std::abs(offset));
    return translation(normal * offset) * glm::mat4_cast(rotation_between({0, 1, 0}, normal)) *
           scaling(Vec3(radius));
}

/// A ray cannot be taken into the space of something squashed flat, so that gets a trace of thickness.
/// False for what has no area to speak of.
bool make_invertible(Mat4& transform) {
    for (int axis = 0; axis < 3; ++axis) {
        if (Vec3(transform[axis]) != Vec3(0)) continue;
        const Vec3 normal = glm::cross(Vec3(transform[(axis + 1) % 3]), Vec3(transform[(axis + 2) % 3]));
        if (normal != Vec3(0)) transform[axis] = {1e-4 * normal / std::sqrt(glm::length(normal)), 0};
    }
    if (!std::isnormal(glm::determinant(transform))) return false;
    // What is this small or this far away covers no pixel, and would overflow a ray.
    const Mat4 inverse = glm::inverse(transform);
    return std::max({glm::length(inverse[0]), glm::length(inverse[1]), glm::length(inverse[2]),
                     glm::length(inverse[3])}) < 1e3 * largest_size;
}

bool has_surface(const Geometry& geometry) {
    return geometry.triangles ? !geometry.triangles->empty()
                              : !geometry.points->empty() && geometry.radius > 0;
}

/// A key light from above left, a fill from the right and a little from the camera. With the even light they
/// add up to 1 on what faces the camera, so that shows its own colour.
std::vector<Scenery::Lamp> studio_lamps() {
    return {{glm::normalize(Vec3f(-0.45, 0.68, 0.58)), Vec3f(0.56), true, 0.16F},
            {glm::normalize(Vec3f(0.75, 0.05, 0.66)), Vec3f(0.16), false},
            {Vec3f(0, 0, 1), Vec3f(0.2), false}};
}

}  // namespace

Scenery::Scenery(const Shot& shot, std::span<const GeometryPtr> geometry)
    : sky_light(shot.studio_lights ? 0.5F : 0.16F),
      ground_light(shot.studio_lights ? 0.24F : 0.08F),
      half_height(std::tan(glm::radians(shot.camera.view_angle / 2))),
      depths{shot.camera.is_orthographic ? -reach_behind : 0, infinity},
      is_orthographic(shot.camera.is_orthographic) {
    const View& camera = shot.camera;
    const Mat3 to_camera = glm::transpose(camera.axes());
    const double distance = camera.distance();
    up = to_camera * shot.up;
    if (camera.clipping) depths = {camera.clipping->low / distance, camera.clipping->high / distance};

    for (std::size_t i = 0; i < shot.instances.size(); ++i) {
        const Instance& instance = shot.instances[i];
        Mat4 from_camera = instance.transform * translation(geometry[i]->origin);
        from_camera[3] -= glm::dvec4(camera.position, 0);
        Mat4 transform = Mat4(to_camera / distance) * from_camera;
        if (instance.material.opacity <= 0 || !has_surface(*geometry[i]) || !make_invertible(transform))
            continue;
        if (instance.is_ground) transform = spread_ground(transform, ground_radius);
        things.push_back({instance.identity, geometry[i], transform, &instance.material, instance.is_ground});
    }

    if (shot.studio_lights) lamps = studio_lamps();
    for (const DistantLight& light : shot.lights) {
        const float strength = static_cast<float>(light.intensity) * (1 - (sky_light + ground_light) / 2);
        lamps.push_back({to_camera * light.towards, light.color.linear() * strength, true});
    }
}

Color background_at(const Shot& shot, int row) {
    return shot.background.empty() ? Color()
                                   : gradient_at(shot.background, (row + 0.5) / shot.settings.size.height);
}

}  // namespace oscar
