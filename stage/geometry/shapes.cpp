#include "stage/geometry/shapes.hpp"

#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "stage/geometry/guides.hpp"
#include "stage/geometry/hull.hpp"
#include "stage/geometry/normals.hpp"

namespace oscar {
namespace {

/// Within a quarter of a pixel of round, for a circle 1,600 pixels across.
constexpr std::uint32_t circle_segments = 128;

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

Geometry disc(double radius) {
    std::vector<Vec3f> points;
    std::vector<Triangle> triangles;
    for (std::uint32_t i = 0; i < circle_segments; ++i) {
        const double angle = 2 * std::numbers::pi * i / circle_segments;
        points.emplace_back(radius * std::sin(angle), 0, radius * std::cos(angle));
        triangles.push_back({circle_segments, i, (i + 1) % circle_segments});
    }
    points.emplace_back(0);
    return {.points = share(std::move(points)), .triangles = share(std::move(triangles))};
}

/// The surface that a line of (radius, y), drawn anticlockwise, sweeps about y.
Geometry turned(const std::vector<Vec2>& outline, bool is_loop) {
    std::vector<Vec3f> points;
    std::vector<std::uint32_t> rings;  // where each starts; on the axis it is one point
    for (const Vec2& corner : outline) {
        rings.push_back(points.size());
        for (std::uint32_t i = 0; i < (corner.x > 0 ? circle_segments : 1); ++i) {
            const double angle = 2 * std::numbers::pi * i / circle_segments;
            points.emplace_back(corner.x * std::sin(angle), corner.y, corner.x * std::cos(angle));
        }
    }
    const auto at = [&](std::size_t ring, std::uint32_t i) {
        return rings[ring % rings.size()] + (outline[ring % rings.size()].x > 0 ? i % circle_segments : 0);
    };
    std::vector<Triangle> triangles;
    for (std::size_t ring = 0; ring + (is_loop ? 0 : 1) < rings.size(); ++ring) {
        for (std::uint32_t i = 0; i < circle_segments; ++i) {
            if (at(ring, i) != at(ring, i + 1))
                triangles.push_back({at(ring, i), at(ring, i + 1), at(ring + 1, i + 1)});
            if (at(ring + 1, i) != at(ring + 1, i + 1))
                triangles.push_back({at(ring, i), at(ring + 1, i + 1), at(ring + 1, i)});
        }
    }
    return with_normals({.points = share(std::move(points)), .triangles = share(std::move(triangles))}, 30);
}

Geometry cylinder(double radius, double height, double hole) {
    return turned({{hole, -height / 2}, {radius, -height / 2}, {radius, height / 2}, {hole, height / 2}},
                  hole > 0);
}

Geometry capsule(double radius, double height) {
    constexpr int quarter = 16;
    std::vector<Vec2> outline;
    for (const int side : {-1, 1}) {
        for (int i = side > 0 && height == 0 ? 1 : 0; i <= quarter; ++i) {
            const double angle = std::numbers::pi / 2 * (side < 0 ? quarter - i : i) / quarter;
            const bool is_pole = i == (side < 0 ? 0 : quarter);
            outline.emplace_back(is_pole ? 0 : radius * std::cos(angle),
                                 side * (height / 2 + radius * std::sin(angle)));
        }
    }
    return turned(outline, false);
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
    if (shape.name == "cylinder") return cylinder(size(0), size(1), size(2));
    if (shape.name == "capsule") return capsule(size(0), size(1));
    if (shape.name == "hull") return hull(shape.numbers);
    if (shape.name == "arrow") return arrow_shape(shape.numbers);
    if (shape.name == "trail") return trail_shape(shape.numbers);
    if (shape.name == "grid") return grid_shape(shape.numbers);
    if (shape.name == "disc") return disc(size(0));
    throw Error("there is no shape called " + shape.name);
}

}  // namespace oscar
