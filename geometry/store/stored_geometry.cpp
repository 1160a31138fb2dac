#include "geometry/store/stored_geometry.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "geometry/blending/blend.hpp"

namespace oscar::geometry {

namespace {

// These visit each member, for packing and unpacking alike. `array` takes the arrays.

void visit_common(PointSet& common, auto& archive, const auto& array) {
    std::uint64_t field_count = common.fields.size();
    archive(common.origin, common.left_out, field_count);
    array(common.points);
    common.fields.resize(field_count);
    for (Field& field : common.fields) {
        archive(field.info);
        array(field.values);
    }
}

void visit_members(Geometry& geometry, auto& archive, const auto& array) {
    const auto each = [&](auto&... arrays) { (array(arrays), ...); };
    visit_common(geometry.common(), archive, array);
    if (geometry.is<CellMesh>()) return;
    if (auto* mesh = geometry.get_if<TriangleMesh>()) {
        archive(mesh->is_cut_from_solids);
        return each(mesh->triangles, mesh->normals, mesh->normal_corners, mesh->uvs, mesh->colors);
    }
    auto& particles = geometry.as<ParticleSet>();
    bool has_bonds = particles.bonds.has_value();
    archive(particles.radius, particles.stick_radius, particles.tracking, particles.cell,
            particles.has_all_bonds, has_bonds);
    each(particles.radii, particles.colors, particles.molecules, particles.ids);
    if (has_bonds) array(particles.bonds ? *particles.bonds : particles.bonds.emplace());
}

void blend_normals(const TriangleMesh& from, const TriangleMesh& to, double fraction, TriangleMesh& blended) {
    if (from.normals.size() != to.normals.size() || !same_items(from.normal_corners, to.normal_corners))
        return;
    std::vector<Vec3f> normals(from.normals.size());
    for (std::size_t i = 0; i < normals.size(); ++i)
        normals[i] = unit_or_zero(glm::mix(Vec3(from.normals[i]), Vec3(to.normals[i]), fraction));
    blended.normals = std::move(normals);
}

}  // namespace

std::optional<std::string> pack_geometry(const Geometry& geometry) {
    // Cells are not kept, but it is worth knowing that a costly filter left none.
    if ((geometry.is<CellMesh>() && !geometry.common().points.empty()) || geometry.has_texture())
        return std::nullopt;
    Geometry copy = geometry;
    ArchiveWriter archive;
    archive.bytes.reserve(geometry.bytes() + 1000);
    archive(copy.is<TriangleMesh>(), copy.is<CellMesh>());
    visit_members(copy, archive, [&](const auto& array) {
        archive(std::uint64_t{array.bytes()});
        archive.bytes += bytes_of_array(array);
    });
    return std::move(archive.bytes);
}

Geometry unpack_geometry(std::string_view packed) {
    ArchiveReader archive(packed);
    bool has_triangles = false;
    bool has_cells = false;
    archive(has_triangles, has_cells);
    Geometry geometry;
    if (has_triangles) geometry = TriangleMesh();
    if (has_cells) geometry = CellMesh();
    visit_members(geometry, archive, [&]<class T>(SharedArray<T>& array) {
        std::string bytes;
        archive(bytes);
        array = array_from_bytes<T>(bytes);
    });
    return geometry;
}

Geometry blend_stored(const Geometry& from, const Geometry& to, double fraction) {
    const bool are_tracked = shared_tracking(from, to) != Tracking::none;
    // Nothing tells that untracked particles are the same ones, unless there is only one.
    const bool are_in_order =
        have_same_topology(from, to) && (!from.is<ParticleSet>() || from.common().points.size() == 1);
    if (!are_tracked && !are_in_order) return from;
    // As between the steps of a run, the nearer one decides which particles exist.
    const auto near = std::make_shared<const Geometry>(fraction > 0.5 ? to : from);
    const auto far = std::make_shared<const Geometry>(fraction > 0.5 ? from : to);
    const double far_weight = std::min(fraction, 1 - fraction);
    Geometry blended =
        are_tracked
            ? blend_steps(std::array{WeightedStep{near, 1 - far_weight}, WeightedStep{far, far_weight}})
                  .geometry
            : blend_in_order(*near, *far, far_weight);
    if (auto* particles = blended.get_if<ParticleSet>(); particles != nullptr && particles->radii.empty())
        particles->radius = std::lerp(from.sphere_radius(), to.sphere_radius(), static_cast<float>(fraction));
    if (auto* mesh = blended.get_if<TriangleMesh>())
        blend_normals(from.as<TriangleMesh>(), to.as<TriangleMesh>(), fraction, *mesh);
    return blended;
}

}  // namespace oscar::geometry
