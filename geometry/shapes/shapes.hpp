#pragma once

// The simplest shapes, for which the physics engine has exact forms. All but the hull are centred on the
// origin.

#include "geometry/modelling/sweeps.hpp"
#include "geometry/recipes/shape_source.hpp"

namespace oscar::geometry {

struct BoxSource {
    Vec3 size{1};

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(size); }
};

/// A sphere. It has no triangles, since renderers draw spheres exactly.
struct SphereSource {
    double radius = 0;

    static const ShapeType type;
    static constexpr bool is_curved = true;
    Geometry build() const;
    void fields(auto& visit) { visit(radius); }
};

/// A cylinder along y.
struct CylinderSource {
    double radius = 0;
    double height = 0;
    double hole_radius = 0;
    int segments = circle_segments;

    static const ShapeType type;
    Geometry build() const;
    Roundness roundness() const;
    void fields(auto& visit) { visit(radius, height, hole_radius, segments); }
};

/// A capsule along y.
struct CapsuleSource {
    double radius = 0;
    double height = 0;  ///< The length of the cylindrical part.
    int segments = circle_segments;

    static const ShapeType type;
    Geometry build() const;
    Roundness roundness() const;
    void fields(auto& visit) { visit(radius, height, segments); }
};

/// A disc whose normal is y.
struct DiscSource {
    double radius = 1;

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(radius); }
};

/// The convex hull of some points.
struct HullSource {
    std::vector<Vec3> points;

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(points); }
};

}  // namespace oscar::geometry
