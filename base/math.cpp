#include "base/math.hpp"

#include <cmath>

namespace oscar::inline base {
namespace {

/// The rotation in `linear`, by Gram-Schmidt. Mirroring and shear stay in what is left.
Quat rotation_in(const Mat3& linear) {
    const Vec3 normal = glm::cross(linear[0], linear[1]);
    if (glm::length(normal) == 0) return {1, 0, 0, 0};
    const Vec3 x = glm::normalize(linear[0]);
    const Vec3 z = glm::normalize(normal);
    return glm::quat_cast(Mat3(x, glm::cross(z, x), z));
}

}  // namespace

std::vector<Vec3> Bounds::corners() const {
    std::vector<Vec3> points;
    if (empty()) return points;
    for (const double x : {low.x, high.x}) {
        for (const double y : {low.y, high.y}) {
            for (const double z : {low.z, high.z}) points.emplace_back(x, y, z);
        }
    }
    return points;
}

Bounds Bounds::transformed(const Mat4& matrix) const {
    Bounds moved;
    for (const Vec3& corner : corners()) moved.add(transform_point(matrix, corner));
    return moved;
}

Mat4 translation(const Vec3& offset) {
    Mat4 matrix(1);
    matrix[3] = {offset, 1};
    return matrix;
}

Mat4 scaling(const Vec3& factors) {
    Mat4 matrix(1);
    for (int axis = 0; axis < 3; ++axis) matrix[axis][axis] = factors[axis];
    return matrix;
}

Quat rotation_about(const Vec3& axis, double degrees) {
    return glm::angleAxis(glm::radians(degrees), glm::normalize(axis));
}

Quat rotation_between(const Vec3& from, const Vec3& to) {
    const Vec3 axis = glm::cross(from, to);
    const double degrees = glm::degrees(std::atan2(glm::length(axis), glm::dot(from, to)));
    return rotation_about(glm::length(axis) > 0 ? axis : perpendicular(from), degrees);
}

Quat rotation_from_angles(const Vec3& degrees) {
    return rotation_about({0, 0, 1}, degrees.z) * rotation_about({1, 0, 0}, degrees.x) *
           rotation_about({0, 1, 0}, degrees.y);
}

Vec3 angles_of(const Quat& rotation) {
    const Mat3 m = glm::mat3_cast(rotation);  // m[column][row]
    const double cos_x = std::hypot(m[0][2], m[2][2]);
    const double x = std::atan2(m[1][2], cos_x);
    // Pointing straight along the pole, y and z turn about the same axis; y takes it all.
    if (cos_x < 1e-9) return glm::degrees(Vec3(x, std::atan2(m[2][0], m[0][0]), 0));
    return glm::degrees(Vec3(x, std::atan2(-m[0][2], m[2][2]), std::atan2(-m[1][0], m[1][1])));
}

double radians_between(const Quat& from, const Quat& to) {
    const Quat relative = glm::conjugate(from) * to;
    return 2 * std::atan2(glm::length(Vec3(relative.x, relative.y, relative.z)), std::abs(relative.w));
}

Quat slerp(const Quat& from, const Quat& to, double fraction) {
    return glm::normalize(glm::slerp(from, to, fraction));
}

Mat4 blend_transforms(const Mat4& from, const Mat4& to, double fraction) {
    if (from == to) return from;
    const Quat from_rotation = rotation_in(Mat3(from));
    const Quat to_rotation = rotation_in(Mat3(to));
    const Mat3 from_stretch = glm::transpose(glm::mat3_cast(from_rotation)) * Mat3(from);
    const Mat3 to_stretch = glm::transpose(glm::mat3_cast(to_rotation)) * Mat3(to);
    Mat4 blend(glm::mat3_cast(slerp(from_rotation, to_rotation, fraction)) *
               (from_stretch * (1 - fraction) + to_stretch * fraction));
    blend[3] = from[3] + (to[3] - from[3]) * fraction;
    return blend;
}

Vec3 perpendicular(const Vec3& direction) {
    const Vec3 unit = glm::normalize(direction);
    const Vec3 other = std::abs(unit.x) < 0.9 ? Vec3(1, 0, 0) : Vec3(0, 1, 0);
    return glm::normalize(other - unit * glm::dot(other, unit));
}

}  // namespace oscar::inline base
