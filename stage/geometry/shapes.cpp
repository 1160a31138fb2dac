#include "stage/geometry/shapes.hpp"

#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "stage/geometry/normals.hpp"

namespace oscar {
namespace {

/// Within a quarter of a pixel of round, for a circle 1,600 pixels across.
constexpr std::uint32_t circle_segments = 128;

Geometry box(const Vec3f& size) {
    std::vector<Vec3f> points;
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

/// A ring of points at height `y`, then its centre, and the triangles that fill it.
void add_disc(std::vector<Vec3f>& points, std::vector<Triangle>& triangles, double radius, double y) {
    const auto first = static_cast<std::uint32_t>(points.size());
    for (std::uint32_t i = 0; i < circle_segments; ++i) {
        const double angle = 2 * std::numbers::pi * i / circle_segments;
        points.emplace_back(radius * std::sin(angle), y, radius * std::cos(angle));
        triangles.push_back({first + circle_segments, first + i, first + (i + 1) % circle_segments});
        if (y < 0) std::swap(triangles.back()[1], triangles.back()[2]);
    }
    points.emplace_back(0, y, 0);
}

Geometry disc(double radius) {
    std::vector<Vec3f> points;
    std::vector<Triangle> triangles;
    add_disc(points, triangles, radius, 0);
    return {.points = share(std::move(points)), .triangles = share(std::move(triangles))};
}

Geometry cylinder(double radius, double height) {
    std::vector<Vec3f> points;
    std::vector<Triangle> triangles;
    add_disc(points, triangles, radius, -height / 2);
    add_disc(points, triangles, radius, height / 2);
    constexpr std::uint32_t top = circle_segments + 1;
    for (std::uint32_t i = 0; i < circle_segments; ++i) {
        const std::uint32_t next = (i + 1) % circle_segments;
        triangles.push_back({i, next, top + next});
        triangles.push_back({i, top + next, top + i});
    }
    return with_normals({.points = share(std::move(points)), .triangles = share(std::move(triangles))}, 30);
}

}  // namespace

Geometry make_shape(const Operation& shape) {
    const auto size = [&](std::size_t index) { return shape.numbers.at(index); };
    if (shape.name == "box") return box(Vec3(size(0), size(1), size(2)));
    if (shape.name == "sphere")
        return {.points = share<Vec3f>({Vec3f(0)}), .radius = static_cast<float>(size(0))};
    if (shape.name == "cylinder") return cylinder(size(0), size(1));
    if (shape.name == "disc") return disc(size(0));
    throw Error("there is no shape called " + shape.name);
}

}  // namespace oscar
