#include "geometry/meshes/tube.hpp"

#include <numbers>
#include <utility>

#include "geometry/meshes/normals.hpp"

namespace oscar::geometry {

bool is_chain(const ParticleSet& particles) {
    const std::size_t count = particles.stick_count();
    if (count == 0 || count + 1 != particles.points.size()) return false;
    for (std::uint32_t i = 0; i < count; ++i) {
        if ((*particles.bonds)[i] != Bond{i, i + 1}) return false;
    }
    return true;
}

TriangleMesh tube_along(const ParticleSet& chain) {
    constexpr std::uint32_t sides = 10;
    const SharedArray<Vec3f>& path = chain.points;
    std::vector<Vec3f> points{path[0], path.back()};
    std::vector<Triangle> triangles;
    Vec3 along = path[1] != path[0] ? glm::normalize(Vec3(path[1] - path[0])) : Vec3(0, 1, 0);
    Vec3 across = perpendicular(along);
    for (std::uint32_t i = 0; i < path.size(); ++i) {
        // Each ring is the last one turned as little as will do, so the tube does not twist.
        const Vec3 tangent(path[std::min<std::size_t>(i + 1, path.size() - 1)] - path[i > 0 ? i - 1 : 0]);
        if (glm::length(tangent) > 0)
            across =
                rotation_between(std::exchange(along, glm::normalize(tangent)), glm::normalize(tangent)) *
                across;
        for (std::uint32_t side = 0; side < sides; ++side) {
            const double angle = 2 * std::numbers::pi * side / sides;
            points.emplace_back(Vec3(path[i]) +
                                (across * std::cos(angle) + glm::cross(along, across) * std::sin(angle)) *
                                    double{chain.radius_at(i)});
            const std::uint32_t p = 2 + i * sides + side;
            const std::uint32_t q = 2 + i * sides + (side + 1) % sides;
            if (i == 0) triangles.push_back({0, q, p});
            if (i > 0) triangles.insert(triangles.end(), {{p - sides, q - sides, q}, {p - sides, q, p}});
            if (i + 1 == path.size()) triangles.push_back({1, p, q});
        }
    }
    return with_normals(TriangleMesh{{chain.origin, std::move(points)}, std::move(triangles)}, 60);
}

}  // namespace oscar::geometry
