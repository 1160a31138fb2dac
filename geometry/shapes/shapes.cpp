#include "geometry/shapes/shapes.hpp"

#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "geometry/shapes/guides.hpp"
#include "geometry/meshes/hull.hpp"
#include "geometry/shapes/planned_shapes.hpp"
#include "geometry/shapes/shape_plan.hpp"
#include "geometry/modelling/sweeps.hpp"

namespace oscar {
namespace {

Geometry box(const Vec3f& size) {
    std::vector<Vec3f> points;
    points.reserve(8);
    for (unsigned corner = 0; corner < 8; ++corner) {
        points.push_back(size * (Vec3f(corner & 1U, (corner >> 1U) & 1U, corner >> 2U) - 0.5F));
    }
    return {.points = share(std::move(points)),
            .triangles = share<Triangle>({{0, 2, 3},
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
                                          {1, 7, 5}})};
}

Geometry cylinder(double radius, double height, double hole, int segments = circle_segments) {
    Profile profile{{{radius, -height / 2}, {radius, height / 2}}, hole > 0};
    if (hole > 0) profile.points.insert(profile.points.end(), {{hole, height / 2}, {hole, -height / 2}});
    return geometry_of(height > 0 ? revolved(profile, 360, true, segments)
                                  : revolved({{{radius, 0}, {hole, 0}}}, 360, false, segments));
}

Geometry capsule(const Operation& shape) {
    Operation plan = PlanWriter("revolution")(std::string("capsule"), shape.numbers, 360.0, true).operation;
    set_segments(plan, segments_of(shape));
    return make_shape(plan);
}

Geometry hull(const std::vector<double>& numbers) {
    std::vector<Vec3> points(numbers.size() / 3);
    for (std::size_t i = 0; i < points.size(); ++i)
        points[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
    TriangleMesh mesh = convex_hull(points, static_cast<int>(points.size()));
    Geometry geometry{.triangles = share(std::move(mesh.triangles))};
    geometry.set_points(mesh.points);
    return geometry;
}

}  // namespace

Geometry make_shape(const Operation& shape) {
    const auto size = [&](std::size_t index) { return shape.numbers.at(index); };
    if (shape.name == "box") return box(Vec3(size(0), size(1), size(2)));
    if (shape.name == "sphere")
        return {.points = share<Vec3f>({Vec3f(0)}), .radius = static_cast<float>(size(0))};
    if (shape.name == "cylinder") return cylinder(size(0), size(1), size(2), segments_of(shape));
    if (shape.name == "capsule") return capsule(shape);
    if (shape.name == "hull") return hull(shape.numbers);
    if (shape.name == "arrow") return arrow_shape(shape.numbers);
    if (shape.name == "trail") return trail_shape(shape.numbers);
    if (shape.name == "grid") return grid_shape(shape.numbers);
    if (shape.name == "disc") return cylinder(size(0), 0, 0);
    if (shape.name == "join") return {};
    if (std::optional<Facets> facets = planned_shape(shape)) return geometry_of(std::move(*facets));
    throw Error("there is no shape called " + shape.name);
}

}  // namespace oscar
