#pragma once

// An affine transform, taken apart so that distances to a shape can be measured in the shape's own axes.

#include <memory>

#include "base/math.hpp"

namespace oscar::geometry {

/// A shape is first stretched, and then turned and shifted, which changes no distance. It fills two
/// cache lines.
struct alignas(64) Placement {
    explicit Placement(const Vec3& position) : origin(position) {}
    explicit Placement(const Mat4& transform);

    /// From the world to the stretched shape's coordinates.
    Vec3 unturned(const Vec3& position) const { return (position - origin) * axes; }
    Mat3 stretch() const { return shear ? *shear : Mat3(scaling(scales)); }

    Vec3 origin;
    Mat3 axes{1};    ///< Orthonormal columns, which may be left-handed.
    Vec3 scales{1};  ///< The semi-axes of what a unit sphere becomes. None is negative.
    /// Null if the stretch is no more than `scales` along the shape's own axes.
    std::unique_ptr<const Mat3> shear;
};

/// As `glm::abs`, which branches on each sign.
inline Vec3 magnitudes(const Vec3& vector) {
    return {std::abs(vector.x), std::abs(vector.y), std::abs(vector.z)};
}
/// It takes the half sizes of a box to those of the box round its image.
inline Mat3 magnitudes(const Mat3& matrix) {
    return {magnitudes(matrix[0]), magnitudes(matrix[1]), magnitudes(matrix[2])};
}

/// Whether two scales differ by no more than rounding.
inline bool are_same_scale(double a, double b) {
    return std::abs(a - b) <= 1e-12 * a;
}

}  // namespace oscar::geometry
