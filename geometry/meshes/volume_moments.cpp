#include "geometry/meshes/volume_moments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace oscar::geometry {
namespace {

constexpr int rays_across = 128;

/// Where a ray passes through a surface.
struct RayCrossing {
    int ray;
    double depth;
    int surface;
    int winding;  ///< 1 on the way in, and -1 on the way out.

    auto operator<=>(const RayCrossing&) const = default;
};

/// Adds a triangle's crossings. Its corners are in the grid's units, in which rays go along z from whole x
/// and y.
void add_crossings(const Mat3& corners, int surface, std::vector<RayCrossing>& crossings) {
    const auto area_to = [&](int edge, const Vec2& point) {
        const Vec2 from = Vec2(corners[(edge + 1) % 3]) - point;
        const Vec2 to = Vec2(corners[(edge + 2) % 3]) - point;
        return from.x * to.y - from.y * to.x;
    };
    const double area = area_to(0, Vec2(corners[0]));
    if (area == 0) return;
    const glm::ivec3 low(glm::clamp(glm::ceil(glm::min(glm::min(corners[0], corners[1]), corners[2])), 0.0,
                                    1.0 * rays_across));
    const glm::ivec3 high(glm::clamp(glm::floor(glm::max(glm::max(corners[0], corners[1]), corners[2])), -1.0,
                                     rays_across - 1.0));
    for (int y = low.y; y <= high.y; ++y) {
        for (int x = low.x; x <= high.x; ++x) {
            const Vec3 weights = Vec3(area_to(0, {x, y}), area_to(1, {x, y}), area_to(2, {x, y})) / area;
            if (weights.x > 0 && weights.y > 0 && weights.z > 0)
                crossings.push_back({y * rays_across + x, (corners * weights).z, surface, area < 0 ? 1 : -1});
        }
    }
}

/// The moments of a thin rod along z.
VolumeMoments rod_moments(const Vec3& from, double length, double section) {
    const Vec3 middle = from + Vec3(0, 0, length / 2);
    const double volume = length * section;
    VolumeMoments rod{volume, volume * middle, volume * glm::outerProduct(middle, middle)};
    rod.second[2][2] += volume * length * length / 12;
    return rod;
}

/// Nothing for a ray that has slipped through a crack.
VolumeMoments overlap_along(std::span<const RayCrossing> ray, const Vec2& place, double section,
                            std::vector<int>& windings) {
    VolumeMoments overlap;
    int inside = 0;
    for (std::size_t i = 0; i < ray.size(); ++i) {
        int& winding = windings[ray[i].surface];
        inside += (winding + ray[i].winding > 0 ? 1 : 0) - (winding > 0 ? 1 : 0);
        winding += ray[i].winding;
        const int excess = (windings.size() == 1 ? winding : inside) - 1;
        if (excess > 0 && i + 1 < ray.size())
            overlap.add(rod_moments({place, ray[i].depth}, ray[i + 1].depth - ray[i].depth, section), excess);
    }
    bool is_whole = true;
    for (const RayCrossing& crossing : ray)
        is_whole = std::exchange(windings[crossing.surface], 0) == 0 && is_whole;
    return is_whole ? overlap : VolumeMoments();
}

}  // namespace

void VolumeMoments::add(const VolumeMoments& other, double weight) {
    volume += weight * other.volume;
    first += weight * other.first;
    second += weight * other.second;
}

VolumeMoments VolumeMoments::moved(const Pose& pose) const {
    const Mat3 rotation = glm::mat3_cast(pose.rotation);
    const Vec3 turned = rotation * first;
    const Vec3 placed = turned + volume * pose.position;
    return {volume, placed,
            rotation * second * glm::transpose(rotation) + glm::outerProduct(placed, pose.position) +
                glm::outerProduct(pose.position, turned)};
}

VolumeMoments moments_inside(const Polyhedron& surface) {
    VolumeMoments sum;
    // Each triangle makes a tetrahedron with the origin.
    for (const auto& [a, b, c] : surface.triangles) {
        const Mat3 corners(surface.points[a], surface.points[b], surface.points[c]);
        const Vec3 total = corners * Vec3(1);
        sum.add(
            {1, total / 4.0, (corners * glm::transpose(corners) + glm::outerProduct(total, total)) / 20.0},
            glm::determinant(corners) / 6);
    }
    return sum;
}

VolumeMoments moments_of_overlap(std::span<const Polyhedron> surfaces, const Bounds& region) {
    // Oblique rays run along no face, so a solid's thickness changes without jumps from one to the next.
    const Quat tilt = rotation_about({0.83, -0.51, 0.23}, 51.7);
    const Mat3 to_rays = glm::mat3_cast(glm::conjugate(tilt));
    const Bounds seen = region.transformed(Mat4(to_rays));
    const Vec3 cell(Vec2(seen.high - seen.low) / (1.0 * rays_across), 1);
    const Vec3 start(Vec2(seen.low + cell / 2.0), 0);
    std::vector<RayCrossing> crossings;
    for (int i = 0; i < std::ssize(surfaces); ++i) {
        std::vector<Vec3> points = surfaces[i].points;
        for (Vec3& point : points) point = (to_rays * point - start) / cell;
        for (const auto& [a, b, c] : surfaces[i].triangles)
            add_crossings({points[a], points[b], points[c]}, i, crossings);
    }
    std::sort(crossings.begin(), crossings.end());

    VolumeMoments overlap;
    std::vector<int> windings(surfaces.size());
    for (auto from = crossings.begin(), to = from; from != crossings.end(); from = to) {
        to =
            std::find_if(from, crossings.end(), [&](const RayCrossing& one) { return one.ray != from->ray; });
        const int row = from->ray / rays_across;
        const Vec2 place = Vec2(start) + Vec2(from->ray % rays_across, row) * Vec2(cell);
        overlap.add(overlap_along({from, to}, place, cell.x * cell.y, windings));
    }
    return overlap.moved({.rotation = tilt});
}

}  // namespace oscar::geometry
