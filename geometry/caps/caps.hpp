#pragma once

// Caps: the flat polygons that close a surface where a plane has cut it.

#include "geometry/caps/section.hpp"

namespace oscar::geometry {

/// One polygon, with its holes.
struct Cap {
    /// A stretch of the rim, from one of the points to the next.
    struct RimEdge {
        EdgeCrossing start;
        std::uint32_t next;
        bool has_cap_on_left;
    };

    std::vector<RimEdge> rim;
    std::vector<Vec2> points;         ///< Those of the rim come first.
    std::vector<Triangle> triangles;  ///< Anticlockwise.
    bool faces_back = false;          ///< Its shell is inside out.
    double depth = 0;                 ///< How far it lies behind the plane, so as not to z-fight.
};

/// Fills the sections of the mesh's closed shells. One that is inside another is a cavity if it faces the
/// other way, or is wholly buried in it. Otherwise the two overlap, and the smaller lies on top.
std::vector<Cap> caps_of(const PlaneSides& sides);

/// The caps as a mesh with nothing but points and triangles, both in the caps' order.
TriangleMesh bare_mesh_of(std::span<const Cap> caps, const PlaneSides& sides);

/// How far to sink flat things with these boxes, so that each lies behind the smaller ones that it overlaps.
std::vector<double> stacking_depths(std::span<const Bounds> boxes);

}  // namespace oscar::geometry
