#pragma once

// Shapes that help to read a scene: an arrow, the trail of a moving point, and a grid on the ground.

#include "geometry/recipes/shape_source.hpp"

namespace oscar::geometry {

/// An arrow that starts at the origin.
struct ArrowSource {
    Vec3 vector{0, 1, 0};
    double radius = 0;  ///< The radius of the shaft.

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(vector, radius); }
};

/// A tube or a line along the part of a path that lies between two times.
struct TrailSource {
    Range times;
    double radius = 0;
    bool tapers = false;              ///< Whether it thins out towards its earlier end.
    std::vector<glm::dvec4> samples;  ///< Positions, each with its time as w.
    bool is_line = false;             ///< Whether it is a row of sticks, and not a mesh.

    static const ShapeType type;
    Geometry build() const;
    void blend_towards(const TrailSource& to, double fraction);
    void fields(auto& visit) { visit(times, radius, tapers, samples, is_line); }
};

/// A square of lines in x and z, centred on the origin.
struct GridSource {
    double spacing = 1;
    double radius = 0;
    double lines_each_side = 1;  ///< A double so that it can be blended. It is then rounded down.

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(spacing, radius, lines_each_side); }
};

}  // namespace oscar::geometry
