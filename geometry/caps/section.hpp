#pragma once

// Finds where a plane crosses a triangle mesh, and joins the crossings into closed loops. They are joined by
// position, so the triangles need not share points, and small gaps are bridged.

#include "geometry/meshes/cut_plane.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A point on an edge of a triangle, between two of its corners.
struct EdgeCrossing {
    std::uint32_t triangle = 0;
    std::uint8_t from = 0;
    std::uint8_t to = 0;
    float weight = 0;  ///< That of `to`.

    /// Interpolates what `at_corner` gives for 0, 1 or 2. It is exact at the ends.
    auto blend(const auto& at_corner) const {
        if (weight == 0 || weight == 1) return at_corner(weight == 0 ? from : to);
        return glm::mix(at_corner(from), at_corner(to), double{weight});
    }
};

/// A mesh, sorted by a plane. A point that lies in the plane, to within rounding, counts as in front of it.
/// The mesh must outlive this.
struct PlaneSides {
    PlaneSides(const TriangleMesh& sorted, const CutPlane& cutting);

    bool is_behind(std::uint32_t triangle, int corner) const {
        return heights[mesh.triangles[triangle][corner]] < 0;
    }
    /// The two corners must be on different sides.
    EdgeCrossing crossing(std::uint32_t triangle, int corner, int other) const;
    Vec3f position(const EdgeCrossing& crossing) const;
    /// Coordinates in the plane, as seen from in front.
    Vec2 flattened(const Vec3& point) const { return point * axes; }
    Vec3 in_space(const Vec2& point) const { return axes * point + plane.normal * plane.offset; }

    const TriangleMesh& mesh;
    CutPlane plane;
    glm::dmat2x3 axes;
    Buffer<float> heights;
    Buffer<std::uint8_t> corners_behind;  ///< How many each triangle has.
    Buffer<std::uint32_t> crossed;        ///< The triangles with corners on both sides.
};

struct SectionLoop {
    std::vector<Vec2> points;  ///< Anticlockwise round a solid whose faces point outwards.
    /// For each point, where it is in the triangle that the loop goes through next.
    std::vector<EdgeCrossing> crossings;
    bool has_direction = true;  ///< False if the faces disagree about which side is out.
};

std::vector<SectionLoop> section_of(const PlaneSides& sides);

}  // namespace oscar::geometry
