#include "engine/export_mesh_baker.hpp"

#include "geometry/store/geometry_store.hpp"
#include "renderers/common/baking.hpp"
#include "renderers/common/scenery.hpp"
#include "renderers/external/plain_mesh.hpp"

namespace oscar::engine {
namespace {

void append_instance(classes::WorldMesh& all, renderers::BakedInstance part, const Mat4& transform) {
    // Creases and seams would split points that are one.
    if (auto* triangles = part.geometry.get_if<TriangleMesh>()) {
        triangles->normals = {};
        triangles->uvs = {};
    }
    const renderers::PlainMesh mesh = renderers::plain_mesh(part.geometry);
    const auto first = static_cast<std::uint32_t>(all.points.size());
    for (std::size_t i = 0; i < mesh.points.size(); ++i) {
        all.points.push_back(
            transform_point(transform, part.geometry.common().origin + Vec3(mesh.points[i])));
        all.colors.push_back(mesh.colors.empty() ? part.color
                                                 : Color::from_linear(part.color.linear() * mesh.colors[i]));
    }
    const bool is_mirrored = glm::determinant(transform) < 0;
    for (const auto& [a, b, c] : mesh.triangles)
        all.triangles.push_back({first + a, first + (is_mirrored ? c : b), first + (is_mirrored ? b : c)});
}

}  // namespace

classes::WorldMesh ExportMeshBaker::mesh_of(const std::vector<Instance>& instances) const {
    classes::WorldMesh all;
    for (const Instance& instance : instances) {
        const GeometryPtr built = store_.build(instance.geometry);
        if (instance.is_ground || built->is<CellMesh>() || !renderers::has_surface(*built)) continue;
        append_instance(all, renderers::baked(instance, *built, store_.file_shapes.get(), false),
                        instance.transform);
    }
    return all;
}

}  // namespace oscar::engine
