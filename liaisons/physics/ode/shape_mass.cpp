#include "liaisons/physics/ode/shape_mass.hpp"

#include <cmath>
#include <numbers>

#include "base/archive.hpp"
#include "geometry/modelling/sweeps.hpp"

namespace oscar::liaisons {
namespace {

using geometry::VolumeMoments;

/// `squares` are the means of x², y² and z².
VolumeMoments symmetric_moments(double volume, const Vec3& squares) {
    return {volume, Vec3(0), Mat3(scaling(volume * squares))};
}

VolumeMoments tube_moments(const Vec3& size) {
    const double across = (size.x * size.x + size.z * size.z) / 4;
    return symmetric_moments(std::numbers::pi * (size.x * size.x - size.z * size.z) * size.y,
                             {across, size.y * size.y / 12, across});
}

VolumeMoments own_moments(const CollisionShape& shape) {
    const double r = shape.size.x;
    const double h = shape.size.y;
    switch (shape.kind) {
        case CollisionShape::Kind::box:
            return symmetric_moments(shape.size.x * shape.size.y * shape.size.z,
                                     shape.size * shape.size / 12.0);
        case CollisionShape::Kind::sphere:
        case CollisionShape::Kind::capsule: {
            VolumeMoments sum = tube_moments(shape.size);
            sum.add(symmetric_moments(4 * std::numbers::pi / 3 * r * r * r,
                                      r * r / 5 + Vec3(0, 0.375 * r * h + h * h / 4, 0)));
            return sum;
        }
        case CollisionShape::Kind::cylinder: return tube_moments(shape.size);
        case CollisionShape::Kind::plane: return {};
        default: return shape.mesh->moments;
    }
}

/// Turns a loop of (radius, y) about y, in some flat sides that enclose the same area as the circles do.
geometry::Polyhedron turned_loop(const std::vector<Vec2>& loop, std::uint32_t sides) {
    const double angle = 2 * std::numbers::pi / sides;
    const double widening = std::sqrt(angle / std::sin(angle));
    const auto count = static_cast<std::uint32_t>(loop.size());
    geometry::Polyhedron solid;
    for (std::uint32_t side = 0; side < sides; ++side) {
        const Vec3 outward =
            widening * Vec3(std::sin((side + 0.5) * angle), 0, std::cos((side + 0.5) * angle));
        const std::uint32_t own = side * count;
        const std::uint32_t next = (side + 1) % sides * count;
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::uint32_t above = (i + 1) % count;
            solid.points.push_back(loop[i].x * outward + Vec3(0, loop[i].y, 0));
            solid.triangles.push_back({own + i, next + i, next + above});
            solid.triangles.push_back({own + i, next + above, own + above});
        }
    }
    return solid;
}

geometry::Polyhedron own_surface(const CollisionShape& shape) {
    constexpr int sides = 48;
    const auto [r, y, hole] = std::array{shape.size.x, shape.size.y / 2, shape.size.z};
    if (shape.mesh) return shape.mesh->solid();
    if (shape.kind == CollisionShape::Kind::box)
        return geometry::convex_hull(Bounds{shape.size / -2.0, shape.size / 2.0}.corners(), 8);
    if (shape.kind == CollisionShape::Kind::cylinder)
        return turned_loop({{r, -y}, {r, y}, {hole, y}, {hole, -y}}, sides);
    std::vector<Vec2> loop = geometry::arc_points({0, -y}, r, -90, 0, 2 * sides);
    for (const Vec2& point : geometry::arc_points({0, y}, r, 0, 90, 2 * sides)) loop.push_back(point);
    return turned_loop(loop, sides);
}

VolumeMoments overlap_of(const std::vector<CollisionShape>& shapes) {
    std::vector<Bounds> boxes;
    Bounds region;
    for (const CollisionShape& shape : shapes) {
        const Bounds box = shape.bounds_at(shape.pose);
        for (const Bounds& other : boxes) {
            const Bounds common{glm::max(box.low, other.low), glm::min(box.high, other.high)};
            if (glm::all(glm::greaterThan(common.high, common.low + 1e-6 * box.radius()))) region.add(common);
        }
        boxes.push_back(box);
    }
    if (region.empty()) return {};
    std::vector<geometry::Polyhedron> surfaces;
    for (const CollisionShape& shape : shapes) {
        for (Vec3& point : surfaces.emplace_back(own_surface(shape)).points) point = shape.pose * point;
    }
    return geometry::moments_of_overlap(surfaces, region);
}

const VolumeMoments& cached_overlap(const std::vector<CollisionShape>& shapes, OverlapCache& cache) {
    constexpr std::size_t max_entries = 100'000;
    Digest key;
    for (const CollisionShape& shape : shapes) {
        key = hash_of(key, shape.kind, shape.size, shape.pose.position, shape.pose.rotation,
                      shape.mesh ? shape.mesh->key : Digest());
    }
    if (const auto found = cache.overlaps.find(key); found != cache.overlaps.end()) return found->second;
    if (cache.overlaps.size() >= max_entries) cache.overlaps.clear();
    return cache.overlaps[key] = overlap_of(shapes);
}

}  // namespace

MassProperties mass_of(const std::vector<CollisionShape>& shapes, OverlapCache& cache) {
    VolumeMoments sum;
    for (const CollisionShape& shape : shapes) sum.add(own_moments(shape).moved(shape.pose));
    if (shapes.size() > 1) sum.add(cached_overlap(shapes, cache), -1);
    if (sum.volume == 0) return {};
    const Vec3 centre = sum.first / sum.volume;
    const Mat3 spread = sum.second - glm::outerProduct(sum.first, centre);
    Mat3 inertia = -spread;
    for (int i = 0; i < 3; ++i)
        inertia[i][i] = spread[(i + 1) % 3][(i + 1) % 3] + spread[(i + 2) % 3][(i + 2) % 3];
    return {sum.volume, centre, inertia};
}

}  // namespace oscar::liaisons
