#include "geometry/shapes/texturing.hpp"

#include "geometry/shapes/procedural_shapes.hpp"

namespace oscar::geometry {
namespace {

std::vector<Vec2f> box_projected_uvs(const TriangleMesh& geometry) {
    const Bounds box = geometry.bounds();
    std::vector<Vec2f> uvs;
    for (const Triangle& triangle : geometry.triangles) {
        const Vec3 first = geometry.position(triangle[0]);
        const Vec3 normal =
            glm::cross(geometry.position(triangle[1]) - first, geometry.position(triangle[2]) - first);
        const Vec3 size = glm::abs(normal);
        for (const std::uint32_t corner : triangle) {
            const Vec3 at = (geometry.position(corner) - box.low) / glm::max(box.high - box.low, 1e-300);
            // Each side reads the right way round from outside.
            if (size.z >= std::max(size.x, size.y)) {
                uvs.emplace_back(normal.z > 0 ? at.x : 1 - at.x, at.y);
            } else if (size.x >= size.y) {
                uvs.emplace_back(normal.x > 0 ? 1 - at.z : at.z, at.y);
            } else {
                uvs.emplace_back(at.x, normal.y > 0 ? 1 - at.z : at.z);
            }
        }
    }
    return uvs;
}

}  // namespace

Geometry with_uvs(Geometry geometry) {
    geometry = as_triangles(geometry);
    if (auto* mesh = geometry.get_if<TriangleMesh>(); mesh != nullptr && mesh->uvs.empty())
        mesh->uvs = box_projected_uvs(*mesh);
    return geometry;
}

Geometry with_texture(Geometry geometry, std::shared_ptr<const Texture> texture, const Vec2& repeats) {
    geometry = with_uvs(std::move(geometry));
    auto* mesh = geometry.get_if<TriangleMesh>();
    if (mesh == nullptr) return geometry;
    std::vector<Vec2f> uvs = mesh->uvs.to_vector();
    for (Vec2f& uv : uvs) uv *= Vec2f(repeats);
    mesh->uvs = std::move(uvs);
    mesh->colors = {};
    mesh->texture = std::move(texture);
    return geometry;
}

}  // namespace oscar::geometry
