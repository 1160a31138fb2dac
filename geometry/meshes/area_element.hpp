#pragma once

// The centroid and the oriented area of a polygon.

#include <span>

#include "base/math.hpp"

namespace oscar::geometry {

struct AreaElement {
    Vec3 centre{0};
    Vec3 area{0};  ///< Along the normal, about which the corners go anticlockwise.

    /// The polygon may be concave or warped. One or two corners give their mean, and no area.
    static AreaElement of(std::span<const Vec3> corners) {
        AreaElement whole;
        for (const Vec3& corner : corners) whole.centre += corner;
        const Vec3 mean = whole.centre /= static_cast<double>(corners.size());
        for (std::size_t i = 2; i < corners.size(); ++i)
            whole.area += glm::cross(corners[i - 1] - corners[0], corners[i] - corners[0]) / 2.0;
        const double squared_area = glm::dot(whole.area, whole.area);
        if (corners.size() <= 3 || !(squared_area > 0)) return whole;
        Vec3 moment(0);
        Vec3 from = corners.back() - mean;
        for (const Vec3& corner : corners) {
            const Vec3 to = corner - mean;
            moment += glm::dot(glm::cross(from, to), whole.area) * (from + to);
            from = to;
        }
        whole.centre += moment / (6 * squared_area);
        return whole;
    }

    // These give the same as `of`, with far less work.
    static AreaElement of_triangle(const Vec3& a, const Vec3& b, const Vec3& c) {
        return {(a + b + c) * (1.0 / 3), glm::cross(b - a, c - a) * 0.5};
    }
    static AreaElement of_quad(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
        const Vec3 first = c - a;
        const Vec3 second = d - b;
        const Vec3 normal = glm::cross(first, second);
        const double squared = glm::dot(normal, normal);
        // The centroid is a third as far from the mean as the diagonals' crossing is, on the other side.
        const Vec3 across = glm::cross(normal, (a + c) - (b + d)) * (squared > 0 ? 1 / (12 * squared) : 0);
        return {(a + b + c + d) * 0.25 + first * glm::dot(across, second) + second * glm::dot(across, first),
                normal * 0.5};
    }
};

}  // namespace oscar::geometry
