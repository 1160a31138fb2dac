#pragma once

// Closed polylines in a plane: their areas, whether they cross, and how they nest into outlines and holes.

#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

/// A closed line in a plane. Its last point joins its first.
using Loop = std::vector<Vec2>;

/// Twice the area of a triangle: above 0 if it turns left at `b`.
inline double orient2d(const Vec2& a, const Vec2& b, const Vec2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// The area is positive if the loop runs anticlockwise.
double signed_area(const Loop& loop);

/// Whether any edge passes through another. Touching does not count.
bool do_loops_cross(const std::vector<Loop>& loops);
/// For each loop, the ascending indices of the loops that enclose more than `fraction` of its points.
std::vector<std::vector<std::size_t>> enclosing_loops(const std::vector<Loop>& loops, double fraction);

/// Sorts loops that do not cross into polygons, each an anticlockwise outline and its clockwise holes. A
/// loop inside an odd number of others is a hole.
std::vector<std::vector<Loop>> nest_loops(std::vector<Loop> loops);

}  // namespace oscar::geometry
