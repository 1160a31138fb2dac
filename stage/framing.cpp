#include "stage/framing.hpp"

#include <cmath>

namespace oscar::inline stage {

Vec3 default_view_direction(const Vec3& up, const Bounds& subject) {
    constexpr double azimuth_degrees = 30;
    constexpr double elevation_degrees = 20;
    // With z up, the front is -y, as in CAD.
    const Quat from_y_up = rotation_between({0, 1, 0}, up);
    const Vec3 extent = subject.empty() ? Vec3(1) : subject.high - subject.low;
    const double thin = 1e-6 * glm::length(extent);
    if (extent.z < thin && extent.x > thin && extent.y > thin) return {0, 0, 1};
    return from_y_up * rotation_about({0, 1, 0}, azimuth_degrees) *
           rotation_about({1, 0, 0}, -elevation_degrees) * Vec3(0, 0, 1);
}

Vec3 orthogonal_up(const Vec3& view_up, const Vec3& backwards) {
    const Vec3 back = glm::normalize(backwards);
    const Vec3 right = glm::cross(glm::normalize(view_up), back);
    return glm::cross(back, glm::length(right) > 1e-9 ? glm::normalize(right) : perpendicular(back));
}

Camera framed(Camera camera, const Bounds& subject, double aspect, std::optional<Vec3> orbit_axis) {
    constexpr double filled_fraction = 0.92;
    constexpr int turns_tried = 36;
    const Mat3 axes = camera.axes();
    const double half_height = std::tan(glm::radians(camera.view_angle / 2)) * filled_fraction;
    double distance = 0;
    for (int turn = 0; turn < (orbit_axis ? turns_tried : 1); ++turn) {
        const Quat rotation = rotation_about(orbit_axis.value_or(camera.up), 360.0 * turn / turns_tried);
        for (const Vec3& corner : subject.corners()) {
            const Vec3 in_camera_space = (rotation * (corner - subject.centre())) * axes;
            distance = std::max(
                distance, (camera.is_orthographic ? 0 : in_camera_space.z) +
                              std::max(std::abs(in_camera_space.y), std::abs(in_camera_space.x) / aspect) /
                                  half_height);
        }
    }
    camera.focal_point = subject.empty() ? Vec3(0) : subject.centre();
    camera.position = camera.focal_point + axes[2] * (distance > 0 ? distance : 10);
    return camera;
}

}  // namespace oscar::inline stage
