#pragma once

// The editable triangle mesh that modelling and model readers work on, and its conversions to and from
// `Geometry`.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A surface while it is being made or read: triangles, with whatever their corners carry.
struct Facets {
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;  ///< Anticlockwise from outside.
    // Each is empty, or has three entries for each triangle.
    std::vector<Vec3f> normals;
    std::vector<Vec2f> uvs;
    std::vector<Rgba> colors;  ///< With no triangles, one for each point.
    std::vector<Bond> lines;   ///< Only where there are no triangles.

    std::array<Vec3, 3> corners(std::size_t triangle) const {
        const Triangle& at = triangles[triangle];
        return {points[at[0]], points[at[1]], points[at[2]]};
    }
    /// The face's normal, with a length of twice its area.
    Vec3 normal_of(std::size_t triangle) const;
    Bounds bounds() const;
    double area() const;
    /// The signed volume, which is negative if the surface faces inwards. Nothing unless it is closed.
    std::optional<double> volume() const;

    /// Where only one of the two has normals, the other gets flat ones.
    void append(Facets other);
    /// A transform that mirrors also reverses the winding, so that faces still point outwards.
    void transform(const Mat4& matrix);
    void turn_inside_out();
    /// Merges coincident points, and drops those that no triangle uses.
    void weld();
    void add_flat_normals();
    /// Colours the corners that have no colour yet.
    void paint(const Vec3& srgb);

    void fields(auto& visit) { visit(points, triangles, normals, uvs, colors, lines); }
};

TriangleMesh mesh_from(Facets facets);
/// With no triangles it gives particles. The radius of lone points and of lines is for the caller to set.
Geometry geometry_of(Facets facets);
Facets facets_of(const TriangleMesh& geometry);
/// Replaces the normals. See `with_normals`.
Facets smoothed(Facets facets, double crease_degrees);

inline Rgba rgba_of(const Vec3& srgb) {
    return {glm::clamp(srgb, 0.0, 1.0) * 255.0 + 0.5, 255};
}

/// Gives each distinct position one index.
class PointWelder {
public:
    explicit PointWelder(std::size_t expected_points);
    std::uint32_t index_of(const Vec3& position);

    std::vector<Vec3> points;

private:
    std::uint32_t& entry_for(const Vec3& position);

    std::vector<std::uint32_t> table_;  ///< An open-addressed table of point indices plus 1; 0 is empty.
};

}  // namespace oscar::geometry
