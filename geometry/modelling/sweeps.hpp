#pragma once

// Swept surfaces: revolutions, extrusions and tubes along paths.

#include "geometry/modelling/polygons.hpp"

namespace oscar::geometry {

/// Enough segments for a circle 1,600 pixels across to be round to within a quarter of a pixel.
inline constexpr int circle_segments = 128;
/// With fewer, a circle's corners would be shaded as creases.
inline constexpr int min_segments = 16;

/// A polyline of (radius, y), which faces outwards where it rises.
struct Profile {
    std::vector<Vec2> points;
    bool is_loop = false;

    void fields(auto& visit) { visit(points, is_loop); }
};

/// The points of a part of a circle, at angles from x towards y.
std::vector<Vec2> arc_points(const Vec2& centre, double radius, double from_degrees, double to_degrees,
                             int segments = circle_segments);

/// Revolves a profile about y, starting from z and turning towards x. With `is_capped` it is the solid
/// between the profile and the axis, or inside a loop, with walls where the sweep is partial.
Facets revolved(Profile profile, double sweep_degrees, bool is_capped, int segments = circle_segments);

struct Extrusion {
    double depth = 1;
    double twist_degrees = 0;
    double taper = 1;  ///< The scale of the front, relative to the back.

    void fields(auto& visit) { visit(depth, twist_degrees, taper); }
};

/// Extrudes loops in x and y along z, centred on z = 0. See `nest_loops`. A depth of 0 gives a flat face.
Facets extruded(const std::vector<Loop>& loops, const Extrusion& how, bool is_capped);

/// `radii` has one entry for each point of the path.
Facets tube_along(const std::vector<Vec3>& path, const std::vector<double>& radii, bool is_loop,
                  bool is_capped, int segments = circle_segments);

}  // namespace oscar::geometry
