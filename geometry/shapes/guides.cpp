#include "geometry/shapes/guides.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "geometry/meshes/arrows.hpp"
#include "geometry/meshes/normals.hpp"

namespace oscar {
namespace {

/// The places between two times, each with its time as w. None is nearer to the one before than `gap`.
std::vector<glm::dvec4> path_between(const std::vector<double>& numbers, Range times, double gap) {
    std::vector<glm::dvec4> path;
    const auto sample = [&](std::size_t at) {
        return glm::dvec4(numbers[at + 1], numbers[at + 2], numbers[at + 3], numbers[at]);
    };
    for (std::size_t at = 4; at + 8 <= numbers.size(); at += 4) {
        const glm::dvec4 from = sample(at);
        const glm::dvec4 to = sample(at + 4);
        if (to.w <= times.low || from.w >= times.high) continue;
        for (const double time : {std::max(from.w, times.low), std::min(to.w, times.high)}) {
            const glm::dvec4 next = glm::mix(from, to, (time - from.w) / (to.w - from.w));
            if (path.empty() || glm::distance(Vec3(next), Vec3(path.back())) > gap) path.push_back(next);
        }
    }
    return path;
}

}  // namespace

Geometry arrow_shape(const std::vector<double>& numbers) {
    const Field vector = Field::of("", {numbers.begin(), numbers.begin() + 3}, 3);
    return arrows_of({.points = share<Vec3f>({Vec3f(0)})}, vector, 1, static_cast<float>(numbers.at(3)));
}

Geometry trail_shape(const std::vector<double>& numbers) {
    constexpr std::uint32_t sides = 10;
    const Range times{numbers.at(0), numbers.at(1)};
    const double radius = numbers.at(2);
    const std::vector<glm::dvec4> path = path_between(numbers, times, radius / 10);
    if (path.size() < 2) return {};

    std::vector<Vec3> points{path.front(), path.back()};
    std::vector<Triangle> triangles;
    Vec3 along = glm::normalize(Vec3(path[1] - path[0]));
    Vec3 across = perpendicular(along);
    for (std::uint32_t i = 0; i < path.size(); ++i) {
        // Each ring is the last one turned as little as will do, so the tube does not twist.
        const Vec3 way(path[std::min<std::size_t>(i + 1, path.size() - 1)] - path[i > 0 ? i - 1 : 0]);
        if (glm::length(way) > 0)
            across =
                rotation_between(std::exchange(along, glm::normalize(way)), glm::normalize(way)) * across;
        const double share = numbers.at(3) > 0 ? (path[i].w - times.low) / (times.high - times.low) : 1;
        for (std::uint32_t side = 0; side < sides; ++side) {
            const double angle = 2 * std::numbers::pi * side / sides;
            points.push_back(Vec3(path[i]) +
                             (across * std::cos(angle) + glm::cross(along, across) * std::sin(angle)) *
                                 (radius * (0.2 + 0.8 * share)));
            const std::uint32_t p = 2 + i * sides + side;
            const std::uint32_t q = 2 + i * sides + (side + 1) % sides;
            if (i == 0) triangles.push_back({0, q, p});
            if (i > 0) triangles.insert(triangles.end(), {{p - sides, q - sides, q}, {p - sides, q, p}});
            if (i + 1 == path.size()) triangles.push_back({1, p, q});
        }
    }
    Geometry tube{.triangles = share(std::move(triangles))};
    tube.set_points(points);
    return with_normals(std::move(tube), 60);
}

Geometry grid_shape(const std::vector<double>& numbers) {
    const auto spacing = static_cast<float>(numbers.at(0));
    const auto radius = static_cast<float>(numbers.at(1));
    const glm::ivec2 half(numbers.at(2), numbers.at(3));
    std::vector<Vec3f> points;
    std::vector<Bond> lines;
    for (int axis = 0; axis < 2; ++axis) {
        for (int line = -half[axis]; line <= half[axis]; ++line) {
            for (const int end : {-half[1 - axis], half[1 - axis]})
                points.push_back(Vec3f(axis == 0 ? line : end, 0, axis == 0 ? end : line) * spacing);
            lines.push_back({static_cast<std::uint32_t>(points.size() - 2),
                             static_cast<std::uint32_t>(points.size() - 1)});
        }
    }
    return {.points = share(std::move(points)),
            .radius = radius,
            .bonds = share(std::move(lines)),
            .stick_radius = radius};
}

}  // namespace oscar
