#include "geometry/meshes/convex_pieces.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/interrupt.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t max_pieces = 64;
constexpr int max_piece_corners = 48;
constexpr double allowed_gap = 0.01;  // of the radius

using Corners = std::array<Vec3, 3>;

struct CuttingPlane {
    Vec3 normal;
    Vec3 point;
};

/// The place where a hull stands furthest off its surface.
struct HullGap {
    double width = 0;
    CuttingPlane face{};
};

struct SurfacePart {
    std::vector<Corners> triangles;
    Polyhedron hull;
    HullGap gap;
};

Vec3 area_vector(const Corners& corners) {
    return glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
}

std::vector<Corners> corners_of(const Polyhedron& mesh) {
    std::vector<Corners> all;
    all.reserve(mesh.triangles.size());
    for (const auto& [a, b, c] : mesh.triangles)
        all.push_back({mesh.points[a], mesh.points[b], mesh.points[c]});
    return all;
}

/// At most `count` triangles. The golden ratio spreads them, whatever pattern their order has.
std::vector<Corners> sample_of(const std::vector<Corners>& triangles, std::size_t count) {
    if (triangles.size() <= count) return triangles;
    std::vector<Corners> sample(count);
    for (std::size_t i = 0; i < count; ++i) {
        const double fraction = std::fmod(0.6180339887498949 * static_cast<double>(i), 1.0);
        sample[i] = triangles[static_cast<std::size_t>(fraction * static_cast<double>(triangles.size()))];
    }
    return sample;
}

double radius_of(const std::vector<Vec3>& points) {
    Bounds bounds;
    for (const Vec3& point : points) bounds.add(point);
    return bounds.radius();
}

/// Casts a ray out of each triangle to the hull.
HullGap widest_gap(const std::vector<Corners>& triangles, const Polyhedron& hull, bool is_sheet) {
    std::vector<glm::dvec4> walls;
    for (const Corners& wall : corners_of(hull)) {
        const Vec3 normal = unit_or_zero(area_vector(wall));
        walls.emplace_back(normal, glm::dot(normal, wall[0]));
    }
    HullGap widest;
    const auto cast = [&](const Vec3& from, const Vec3& along) {
        double width = infinity;
        for (const glm::dvec4& wall : walls) {
            const double rate = glm::dot(Vec3(wall), along);
            if (rate > 1e-3) width = std::min(width, (wall.w - glm::dot(Vec3(wall), from)) / rate);
            if (width <= widest.width) return;
        }
        if (std::isfinite(width)) widest = {width, {along, from}};
    };
    for (const Corners& triangle : sample_of(triangles, 600)) {
        const Vec3 centre = (triangle[0] + triangle[1] + triangle[2]) / 3.0;
        const Vec3 normal = unit_or_zero(area_vector(triangle));
        cast(centre, normal);
        if (is_sheet) cast(centre, -normal);
    }
    return widest;
}

/// The parts of the triangles behind the plane and in front of it. One that lies in the plane goes with the
/// solid that it bounds.
std::array<std::vector<Corners>, 2> cut(const std::vector<Corners>& triangles, const CuttingPlane& plane,
                                        double tolerance) {
    std::array<std::vector<Corners>, 2> halves;
    for (const Corners& triangle : triangles) {
        Vec3 heights;
        for (int i = 0; i < 3; ++i) {
            heights[i] = glm::dot(triangle.at(i) - plane.point, plane.normal);
            if (std::abs(heights[i]) < tolerance) heights[i] = 0;
        }
        if (heights == Vec3(0)) {
            halves.at(glm::dot(area_vector(triangle), plane.normal) > 0 ? 0 : 1).push_back(triangle);
            continue;
        }
        for (const int side : {0, 1}) {
            std::array<Vec3, 4> kept{};
            int count = 0;
            for (int i = 0; i < 3; ++i) {
                const int next = (i + 1) % 3;
                if (heights[i] * (2 * side - 1) >= 0) kept.at(count++) = triangle.at(i);
                if (heights[i] * heights[next] < 0)
                    kept.at(count++) = glm::mix(triangle.at(i), triangle.at(next),
                                                heights[i] / (heights[i] - heights[next]));
            }
            for (int i = 2; i < count; ++i) halves.at(side).push_back({kept[0], kept.at(i - 1), kept.at(i)});
        }
    }
    return halves;
}

/// A flat part is given a little thickness behind its faces. Empty for one with no area.
Polyhedron hull_around(const std::vector<Corners>& triangles, double thickness) {
    if (triangles.empty()) return {};
    const Corners& largest = *std::ranges::max_element(
        triangles, {}, [](const Corners& triangle) { return glm::length(area_vector(triangle)); });
    const Vec3 normal = unit_or_zero(area_vector(largest));
    std::vector<Vec3> points;
    for (const Corners& triangle : triangles) points.insert(points.end(), triangle.begin(), triangle.end());
    const auto is_level = [&](const Vec3& point) {
        return std::abs(glm::dot(point - largest[0], normal)) < thickness / 2;
    };
    if (std::ranges::all_of(points, is_level)) {
        for (const Vec3& point : std::vector(points)) points.push_back(point - thickness * normal);
    }
    try {
        return convex_hull(points, max_piece_corners);
    } catch (const Error&) {
        return {};
    }
}

/// Mostly the hull's volume. Its size breaks ties, as between the first cuts of a bowl, which free nothing.
double cost_of(const Polyhedron& hull) {
    double volume = 0;
    for (const auto& [a, b, c] : corners_of(hull)) volume += glm::dot(a, glm::cross(b, c)) / 6;
    return volume + 0.1 * std::pow(radius_of(hull.points), 3);
}

CuttingPlane best_cut(const SurfacePart& part, double radius) {
    Bounds bounds;
    for (const Vec3& point : part.hull.points) bounds.add(point);
    std::vector<CuttingPlane> planes{part.gap.face};
    for (int axis = 0; axis < 3; ++axis) planes.push_back({Mat3(1)[axis], bounds.centre()});
    const std::vector<Corners> sample = sample_of(part.triangles, 150);
    std::vector<double> costs;
    for (const CuttingPlane& plane : planes) {
        double& cost = costs.emplace_back();
        for (const std::vector<Corners>& half : cut(sample, plane, 1e-6 * radius))
            cost += half.empty() ? infinity : cost_of(hull_around(half, allowed_gap * radius / 2));
    }
    return planes[std::ranges::min_element(costs) - costs.begin()];
}

}  // namespace

bool is_concave(const Polyhedron& surface, const Polyhedron& hull, bool is_sheet) {
    return widest_gap(corners_of(surface), hull, is_sheet).width > 2 * allowed_gap * radius_of(hull.points);
}

std::vector<Polyhedron> convex_pieces(const Polyhedron& surface, bool is_sheet) {
    const double radius = radius_of(surface.points);
    std::vector<SurfacePart> parts;
    const auto add = [&](std::vector<Corners> triangles) {
        Polyhedron hull = hull_around(triangles, allowed_gap * radius / 2);
        if (hull.triangles.empty()) return;
        const HullGap gap = widest_gap(triangles, hull, is_sheet);
        parts.push_back({std::move(triangles), std::move(hull), gap});
    };
    add(corners_of(surface));
    while (!parts.empty() && parts.size() < max_pieces) {
        check_interrupt();
        const auto worst =
            std::ranges::max_element(parts, {}, [](const SurfacePart& part) { return part.gap.width; });
        if (worst->gap.width <= allowed_gap * radius) break;
        auto halves = cut(worst->triangles, best_cut(*worst, radius), 1e-6 * radius);
        if (halves[0].empty() || halves[1].empty()) {
            worst->gap = {};
            continue;
        }
        parts.erase(worst);
        for (std::vector<Corners>& half : halves) add(std::move(half));
    }
    std::vector<Polyhedron> pieces;
    pieces.reserve(parts.size());
    for (SurfacePart& part : parts) pieces.push_back(std::move(part.hull));
    return pieces;
}

}  // namespace oscar::geometry
