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
};

}  // namespace oscar::geometry
