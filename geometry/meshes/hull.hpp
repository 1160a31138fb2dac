#pragma once

// Convex hulls of points, computed with Qhull.

#include <set>
#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Triangles that face outwards.
struct Polyhedron {
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;
};

/// The convex hull or, if that has more than `max_corners`, the hull of its most prominent corners. Throws if
/// the points span no volume.
Polyhedron convex_hull(std::span<const Vec3> points, int max_corners);
/// The corners of each Delaunay cell of points that have two or three coordinates. Those that lie on one
/// empty sphere make one cell.
std::set<std::vector<int>> delaunay_cells(std::span<const Vec3> points, int dimension);

}  // namespace oscar::geometry
