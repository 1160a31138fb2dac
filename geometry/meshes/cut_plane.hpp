#pragma once

// The plane of a slice or a cut.

#include "base/math.hpp"

namespace oscar::geometry {

/// Among a mesh's points it is relative to their origin. The normal has a length of 1.
struct CutPlane {
    Vec3 normal;
    double offset;

    double height_of(const Vec3& point) const {
        return normal.x * point.x + normal.y * point.y + normal.z * point.z - offset;
    }
    /// Two unit vectors in it, which point right and up as seen from in front.
    glm::dmat2x3 axes() const {
        const Vec3 right = perpendicular(normal);
        return {right, glm::cross(normal, right)};
    }
    /// The same plane for the points that `transform` takes into this one's space.
    CutPlane before(const Mat4& transform) const {
        const Vec3 slope = normal * Mat3(transform);
        const double height = height_of(transform[3]);
        const double length = glm::length(slope);
        if (length == 0) return {normal, height < 0 ? 1e30 : -1e30};
        return {slope / length, -height / length};
    }
    void fields(auto& visit) { visit(normal, offset); }
};

}  // namespace oscar::geometry
