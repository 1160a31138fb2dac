#include "geometry/caps/clip_operations.hpp"

#include "geometry/caps/clipped_mesh.hpp"
#include "geometry/caps/clipped_particles.hpp"
#include "geometry/caps/section.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "geometry/recipes/registration.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::geometry {
namespace {

CutPlane plane_among_points(const Clip& clip, const Geometry& geometry) {
    const PointSet& points = geometry.common();
    const double radius = clip.setback > 0 ? points.bounds().radius() + geometry.sphere_radius() : 0;
    return {clip.plane.normal, -clip.plane.height_of(points.origin) - clip.setback * radius};
}

/// A volume stays a grid, with no values in front of the plane.
CellMesh volume_behind(CellMesh mesh, const CutPlane& plane) {
    const auto& counts = mesh.cells->grid;
    if (mesh.fields.empty() || std::ranges::min(counts) < 2) return mesh;
    Field& field = mesh.fields[0];
    const std::size_t spare = field.info.on_cells ? 1 : 0;
    const std::size_t columns = counts[0] - spare;
    const std::size_t rows = counts[1] - spare;
    const auto height_of = [&](std::size_t point) { return plane.height_of(mesh.point_at(point)); };
    const double first = height_of(0);
    const auto rise = [&](int axis, std::size_t stride) {
        return (height_of(stride * (counts[axis] - 1)) - first) / (counts[axis] - 1.0);
    };
    const Vec3 rises(rise(0, 1), rise(1, counts[0]), rise(2, std::size_t{1} * counts[0] * counts[1]));
    const double shift = 0.5 * static_cast<double>(spare);
    field.values = array_of(field.values.size(), [&](std::size_t i) {
        const Vec3 node(i % columns, i / columns % rows, i / columns / rows);
        return first + glm::dot(node + shift, rises) > 0 ? NAN : field.values[i];
    });
    field.info.categories.clear();  // NaN is none of them
    return mesh;
}

}  // namespace

Geometry ClipOp::apply(const Geometry& geometry) const {
    const CutPlane plane = plane_among_points(clip, geometry);
    if (const auto* particles = geometry.get_if<ParticleSet>()) {
        if (draws_lines) return lines_behind(*particles, plane);
        ParticleSet behind = particles_behind(*particles, plane);
        if (particles->points.size() > 1 || !behind.points.empty()) return behind;
        return cut_particles(*particles, plane, clip.has_caps);
    }
    if (const auto* grid = geometry.get_if<CellMesh>()) return volume_behind(*grid, plane);
    const TriangleMesh* mesh = &geometry.as<TriangleMesh>();
    const PlaneSides sides(*mesh, plane);
    if (std::ranges::all_of(sides.corners_behind, [](int count) { return count == 3; })) return geometry;
    const TriangleMesh caps = clip.has_caps ? cap_mesh_of(sides) : TriangleMesh();
    TriangleMesh rest = joined_meshes(part_behind(sides), caps);
    rest.is_cut_from_solids = !caps.triangles.empty() || (sides.crossed.empty() && mesh->is_cut_from_solids);
    return rest;
}

Geometry CutParticlesOp::apply(const Geometry& geometry) const {
    const auto* particles = geometry.get_if<ParticleSet>();
    if (particles == nullptr || particles->points.size() == 1) return TriangleMesh();
    return cut_particles(*particles, plane_among_points(clip, geometry), clip.has_caps);
}

Geometry CapsOp::apply(const Geometry& geometry) const {
    const CutPlane plane = plane_among_points(clip, geometry);
    if (const auto* particles = geometry.get_if<ParticleSet>()) return cut_particles(*particles, plane, true);
    const auto* mesh = geometry.get_if<TriangleMesh>();
    return mesh != nullptr ? cap_mesh_of(PlaneSides(*mesh, plane)) : TriangleMesh();
}

bool may_share_caps(const Instance& a, const Instance& b) {
    const ShapeSource* first = a.geometry.shape();
    const ShapeSource* second = b.geometry.shape();
    return first != nullptr && second != nullptr && &first->type() == &second->type() &&
           a.transform == b.transform && a.name == b.name && !a.material.color_map && !b.material.color_map;
}

Vec3 plain_color_of(const TriangleMesh& mesh, const Color& material_color) {
    if (!mesh.texture || mesh.uvs.empty()) return material_color.rgb;
    // A footprint as wide as the picture gives its mean.
    return Color::from_linear(material_color.linear() * mesh.texture->color_at(Vec2f(0.5), 1)).rgb;
}

OSCAR_OPERATION(ClipOp);
OSCAR_OPERATION(CutParticlesOp);
OSCAR_OPERATION(CapsOp);

}  // namespace oscar::geometry
