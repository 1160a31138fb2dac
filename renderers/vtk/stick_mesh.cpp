#include "renderers/vtk/stick_mesh.hpp"

#include <numbers>

namespace oscar::renderers {

TriangleMesh mesh_of_sticks(const ParticleSet& particles) {
    const std::uint32_t sides = particles.stick_count() < 5000 ? 16 : 6;
    std::vector<Vec3f> points;
    std::vector<Vec3f> normals;
    std::vector<Triangle> triangles;
    std::vector<std::uint32_t> owners;
    for (const Bond& bond : *particles.bonds) {
        const Vec3f from = particles.points[bond[0]];
        const Vec3f step = particles.points[bond[1]] - from;
        if (!std::isnormal(glm::length(step))) continue;
        const Quat rotation = rotation_between({0, 0, 1}, glm::normalize(Vec3(step)));
        const auto first = static_cast<std::uint32_t>(points.size());
        for (std::uint32_t side = 0; side < sides; ++side) {
            const double angle = 2 * std::numbers::pi * side / sides;
            const Vec3f out(rotation * Vec3(std::cos(angle), std::sin(angle), 0));
            for (const float along : {0.0F, 0.5F, 1.0F}) {
                points.push_back(from + step * along + out * particles.stick_radius);
                normals.push_back(out);
            }
            for (std::uint32_t half = 0; half < 2; ++half) {
                const std::uint32_t here = first + 3 * side + half;
                const std::uint32_t next = first + 3 * ((side + 1) % sides) + half;
                triangles.insert(triangles.end(), {{here, next, next + 1}, {here, next + 1, here + 1}});
                owners.insert(owners.end(), 2, bond[half]);
            }
        }
    }
    TriangleMesh mesh{{particles.origin, std::move(points)}, std::move(triangles), std::move(normals)};
    mesh.normal_corners = mesh.triangles;
    if (!particles.fields.empty() && particles.fields[0].width() == 1)
        mesh.fields = {particles.fields[0].gathered_scalars(owners, true)};
    if (!particles.colors.empty()) {
        std::vector<Rgba> colors;
        for (const std::uint32_t owner : owners) colors.insert(colors.end(), 3, particles.colors[owner]);
        mesh.colors = std::move(colors);
    }
    return mesh;
}

}  // namespace oscar::renderers
