#pragma once

// Vectors, quaternions, matrices, ranges and bounding boxes, on top of GLM.
//
// Space is right-handed. Matrices act on column vectors. Angles are degrees unless a name says otherwise.
// Scripts and shots use doubles; floats are for geometry that has been moved near the origin.

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>
#include <vector>

namespace oscar::inline base {

using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
using Quat = glm::dquat;
using Mat3 = glm::dmat3;
using Mat4 = glm::dmat4;
using Vec2f = glm::vec2;
using Vec3f = glm::vec3;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// An interval, empty until something is added. NaN and infinities are left out.
struct Range {
    double low = infinity;
    double high = -infinity;

    bool empty() const { return low > high; }
    void add(double number) {
        if (!(number > -infinity && number < infinity)) return;
        low = number < low ? number : low;
        high = number > high ? number : high;
    }
    void add(const Range& other) {
        add(other.low);
        add(other.high);
    }
    bool operator==(const Range&) const = default;
    void fields(auto& visit) { visit(low, high); }
};

/// An axis-aligned bounding box, empty until something is added.
struct Bounds {
    Vec3 low{infinity};
    Vec3 high{-infinity};

    bool empty() const { return low.x > high.x; }
    Vec3 centre() const { return (low + high) / 2.0; }
    double radius() const { return empty() ? 0 : glm::length(high - low) / 2; }
    void add(const Vec3& point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    void add(const Bounds& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
    Bounds grown(double margin) const { return {low - margin, high + margin}; }
    /// An empty box has no corners.
    std::vector<Vec3> corners() const;
    Bounds transformed(const Mat4& matrix) const;
    void fields(auto& visit) { visit(low, high); }
};

struct Pose {
    Vec3 position{0};
    Quat rotation{1, 0, 0, 0};

    Vec3 operator*(const Vec3& point) const { return position + rotation * point; }
    Pose operator*(const Pose& inner) const { return {*this * inner.position, rotation * inner.rotation}; }
    Vec3 apply_inverse(const Vec3& point) const { return glm::conjugate(rotation) * (point - position); }
    bool operator==(const Pose&) const = default;
};

inline Vec3 transform_point(const Mat4& matrix, const Vec3& point) {
    return {matrix * glm::dvec4(point, 1)};
}
Mat4 translation(const Vec3& offset);
Mat4 scaling(const Vec3& factors);

/// Right-handed, about an axis of any length.
Quat rotation_about(const Vec3& axis, double degrees);
/// The shortest rotation that takes one direction to the other.
Quat rotation_between(const Vec3& from, const Vec3& to);
/// VTK's order: about y, then x, then z, all fixed axes.
Quat rotation_from_angles(const Vec3& degrees);
Vec3 angles_of(const Quat& rotation);
/// The smallest angle that takes one rotation to the other, in radians.
double radians_between(const Quat& from, const Quat& to);
/// Spherical linear interpolation along the shorter arc.
Quat slerp(const Quat& from, const Quat& to, double fraction);
/// Interpolates the translation, rotation and stretch of affine matrices separately, so nothing shrinks.
Mat4 blend_transforms(const Mat4& from, const Mat4& to, double fraction);
inline Vec3 unit_or_zero(const Vec3& vector) {
    const double length = glm::length(vector);
    return length > 0 ? vector * (1 / length) : Vec3(0);
}
/// Some unit vector at right angles to `direction`.
Vec3 perpendicular(const Vec3& direction);

}  // namespace oscar::inline base
