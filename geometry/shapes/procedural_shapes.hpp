#pragma once

// Shapes that are swept or fitted from lists of points, and compounds of other shapes. geometry/modelling/
// has the algorithms.

#include "geometry/modelling/sweeps.hpp"
#include "geometry/recipes/shape_source.hpp"

namespace oscar::geometry {

// The curves that a `RevolutionSource` can revolve, besides a `Profile` of listed points. They are centred on
// y = 0.

struct SphereProfile {
    double radius = 0;
    Range latitudes{-90, 90};

    void fields(auto& visit) { visit(radius, latitudes); }
};

struct TorusProfile {
    double radius = 0;
    double tube_radius = 0;
    Range arc{0, 360};  ///< The part of the tube that is kept, in degrees from its outside.

    void fields(auto& visit) { visit(radius, tube_radius, arc); }
};

struct CapsuleProfile {
    double radius = 0;
    double height = 0;  ///< The length of the cylindrical part.

    void fields(auto& visit) { visit(radius, height); }
};

struct ParaboloidProfile {
    double radius = 0;
    double height = 0;

    void fields(auto& visit) { visit(radius, height); }
};

struct HyperboloidProfile {
    double radius = 0;
    double height = 0;
    double waist_radius = 0;

    void fields(auto& visit) { visit(radius, height, waist_radius); }
};

using RevolvedProfile =
    std::variant<Profile, SphereProfile, TorusProfile, CapsuleProfile, ParaboloidProfile, HyperboloidProfile>;

/// A surface of revolution about y. See `revolved`.
struct RevolutionSource {
    RevolvedProfile profile;
    double sweep_degrees = 360;
    bool is_capped = true;
    int segments = circle_segments;

    static const ShapeType type;
    static constexpr bool is_curved = true;
    Geometry build() const;
    Roundness roundness() const;
    /// Its profile, with this many segments in a whole circle.
    Profile tessellated(int per_circle) const;
    void fields(auto& visit) { visit(profile, sweep_degrees, is_capped, segments); }
};

/// See `extruded`.
struct ExtrusionSource {
    std::vector<Loop> loops;
    Extrusion extrusion;
    bool is_capped = true;
    std::string text;  ///< What the loops spell, if anything, so that one text is not blended into another.

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(loops, extrusion, is_capped, text); }
};

struct TubeSource {
    std::vector<Vec3> path;
    std::vector<double> radii;  ///< One for each point of the path.
    bool is_loop = false;
    bool is_capped = true;
    int segments = circle_segments;

    static const ShapeType type;
    static constexpr bool is_curved = true;
    Geometry build() const;
    Roundness roundness() const;
    void fields(auto& visit) { visit(path, radii, is_loop, is_capped, segments); }
};

struct PolygonSource {
    std::vector<std::vector<Vec3>> loops;  ///< Its outline, and then its holes.

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(loops); }
};

struct IndexedMeshSource {
    std::vector<Vec3> points;
    std::vector<std::vector<int>> faces;
    // Each has no entries, or one for each point, each face or each corner: the first of those that fits.
    std::vector<Vec3> colors;
    std::vector<Vec3> normals;
    std::vector<Vec2> uvs;      ///< Never one for each face.
    double crease_degrees = 0;  ///< For a mesh with no normals.

    static const ShapeType type;
    Geometry build() const;
    void fields(auto& visit) { visit(points, faces, colors, normals, uvs, crease_degrees); }
};

/// A mesh of bilinear or bicubic patches.
struct PatchSource {
    std::vector<std::vector<Vec3>> rows;  ///< Rows of control points, each along u.
    std::string basis;                    ///< As in `cubic_named`. With any other name it is bilinear.
    bool is_closed_along_u = false;
    bool is_closed_along_v = false;

    static const ShapeType type;
    static constexpr bool is_curved = true;
    Geometry build() const;
    void fields(auto& visit) { visit(rows, basis, is_closed_along_u, is_closed_along_v); }
};

/// The B-spline basis along one direction of a surface.
struct SplineKnots {
    int degree = 3;
    std::vector<double> knots;  ///< If empty, the knots are uniform.

    void fields(auto& visit) { visit(degree, knots); }
};

struct NurbsSource {
    std::vector<std::vector<glm::dvec4>> rows;  ///< Rows of weighted control points, each along u.
    SplineKnots along_u;
    SplineKnots along_v;
    std::vector<Loop> trims;  ///< Loops in u and v. If there are any, only their inside is kept.
    std::vector<Loop> holes;

    static const ShapeType type;
    static constexpr bool is_curved = true;
    Geometry build() const;
    void fields(auto& visit) { visit(rows, along_u, along_v, trims, holes); }
};

/// The geometry's triangles. A lone sphere, which is drawn without any, is tessellated.
Facets surface_of(const Geometry& geometry);
/// Tessellates a lone sphere that has no particle data. Any other geometry is returned unchanged.
Geometry as_triangles(const Geometry& geometry);
bool is_cut_from_solids(const Geometry& geometry);

/// `operands` holds the geometry of each of the compound's operands.
Geometry compound_shape(const CompoundSource& compound, std::span<const GeometryPtr> operands);

}  // namespace oscar::geometry
