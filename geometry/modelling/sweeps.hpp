#pragma once

#include "geometry/modelling/polygons.hpp"

namespace oscar {

/// Within a quarter of a pixel of round, for a circle 1,600 pixels across.
inline constexpr int circle_segments = 128;
/// With fewer, a circle's corners would be shaded as creases.
inline constexpr int fewest_segments = 16;

/// A line of (radius, y), which faces outwards where it rises.
struct Profile {
    std::vector<Vec2> points;
    bool is_loop = false;

    void fields(auto& visit) { visit(points, is_loop); }
};

/// The points of a part of a circle, at angles from x towards y.
std::vector<Vec2> arc_points(const Vec2& centre, double radius, double from_degrees, double to_degrees,
                             int segments = circle_segments);

/// What a profile sweeps about y, starting from z and turning towards x. With `is_capped` it is the solid
/// between the profile and the axis, or inside a loop, with walls where the sweep is partial.
Facets revolved(Profile profile, double sweep_degrees, bool is_capped, int segments = circle_segments);

struct Extrusion {
    double depth = 1;
    double twist_degrees = 0;
    double taper = 1;  ///< The size of the front, as against the back.

    void fields(auto& visit) { visit(depth, twist_degrees, taper); }
};

/// Loops in x and y, drawn out along z and centred there. See `nest_loops`. With no depth it is flat.
Facets extruded(const std::vector<Loop>& loops, const Extrusion& how, bool is_capped);

/// `radii` has one entry for each point of the path.
Facets tube_along(const std::vector<Vec3>& path, const std::vector<double>& radii, bool is_loop,
                  bool is_capped, int segments = circle_segments);

}  // namespace oscar
