#include "geometry/shapes/shapes.hpp"

#include "geometry/meshes/hull.hpp"
#include "geometry/modelling/sweeps.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/shapes/procedural_shapes.hpp"

namespace oscar::geometry {
namespace {

Geometry box(const Vec3f& size) {
    std::vector<Vec3f> points;
    points.reserve(8);
    for (unsigned corner = 0; corner < 8; ++corner) {
        points.push_back(size * (Vec3f(corner & 1U, (corner >> 1U) & 1U, corner >> 2U) - 0.5F));
    }
    return TriangleMesh{{.points = std::move(points)},
                        std::vector<Triangle>{{0, 2, 3},
                                              {0, 3, 1},
                                              {4, 5, 7},
                                              {4, 7, 6},
                                              {0, 1, 5},
                                              {0, 5, 4},
                                              {2, 6, 7},
                                              {2, 7, 3},
                                              {0, 4, 6},
                                              {0, 6, 2},
                                              {1, 3, 7},
                                              {1, 7, 5}}};
}

Geometry cylinder(double radius, double height, double hole, int segments = circle_segments) {
    Profile profile{{{radius, -height / 2}, {radius, height / 2}}, hole > 0};
    if (hole > 0) profile.points.insert(profile.points.end(), {{hole, height / 2}, {hole, -height / 2}});
    return geometry_of(height > 0 ? revolved(profile, 360, true, segments)
                                  : revolved({{{radius, 0}, {hole, 0}}}, 360, false, segments));
}

Roundness roundness_along_y(double radius, double height) {
    Roundness roundness;
    for (const double end : {-0.5, 0.5}) roundness.add_circle({0, end * height, 0}, radius);
    return roundness;
}

}  // namespace

Geometry BoxSource::build() const {
    return box(size);
}

Geometry SphereSource::build() const {
    return ParticleSet{{.points = std::vector{Vec3f(0)}}, static_cast<float>(radius)};
}

Geometry CylinderSource::build() const {
    return cylinder(radius, height, hole_radius, segments);
}

Roundness CylinderSource::roundness() const {
    return roundness_along_y(radius, height);
}

Geometry CapsuleSource::build() const {
    return RevolutionSource{.profile = CapsuleProfile{radius, height}, .segments = segments}.build();
}

Roundness CapsuleSource::roundness() const {
    return roundness_along_y(radius, height);
}

Geometry DiscSource::build() const {
    return cylinder(radius, 0, 0);
}

Geometry HullSource::build() const {
    Polyhedron mesh = convex_hull(points, static_cast<int>(points.size()));
    TriangleMesh geometry{{}, std::move(mesh.triangles)};
    geometry.set_points(mesh.points);
    return geometry;
}

OSCAR_SHAPE(BoxSource);
OSCAR_SHAPE(SphereSource);
OSCAR_SHAPE(CylinderSource);
OSCAR_SHAPE(CapsuleSource);
OSCAR_SHAPE(DiscSource);
OSCAR_SHAPE(HullSource);

}  // namespace oscar::geometry
