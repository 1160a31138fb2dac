#include "geometry/store/stored_geometry.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "geometry/store/blend.hpp"
#include "stage/data/mesh.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

namespace {

void visit_whole(Geometry& geometry, auto& archive, const auto& array) {
    archive(geometry.origin, geometry.is_cut_from_solids, geometry.radius, geometry.stick_radius,
            geometry.tracking, geometry.cell, geometry.has_all_bonds, geometry.part, geometry.in_file,
            geometry.left_out);
    const auto each = [&](auto&... arrays) { (array(arrays), ...); };
    each(geometry.points, geometry.triangles, geometry.normals, geometry.normal_corners, geometry.uvs,
         geometry.colors, geometry.radii, geometry.bonds, geometry.molecules, geometry.ids);
    for (Field& field : geometry.fields) {
        archive(field.info);
        array(field.values);
    }
}

}  // namespace

std::optional<std::string> pack_geometry(const Geometry& geometry) {
    if (geometry.mesh || geometry.texture) return std::nullopt;
    Geometry copy = geometry;
    ArchiveWriter archive;
    archive.bytes.reserve(geometry.bytes() + 1000);
    archive(std::uint64_t{copy.fields.size()});
    visit_whole(copy, archive, [&]<class T>(const Shared<T>& array) {
        archive(array != nullptr, std::uint64_t{array ? array->size() * sizeof(T) : 0});
        if (array) archive.bytes += bytes_of_array(*array);
    });
    return std::move(archive.bytes);
}

Geometry unpack_geometry(std::string_view packed) {
    Geometry geometry;
    ArchiveReader archive(packed);
    std::uint64_t fields = 0;
    archive(fields);
    geometry.fields.resize(fields);
    visit_whole(geometry, archive, [&]<class T>(Shared<T>& array) {
        bool is_there = false;
        std::string bytes;
        archive(is_there, bytes);
        array = is_there ? array_from_bytes<T>(bytes) : nullptr;
    });
    return geometry;
}

Geometry blend_stored(const Geometry& from, const Geometry& to, double fraction) {
    const bool is_same_net = from.points->size() == to.points->size() &&
                             same_items(from.triangles, to.triangles) &&
                             (from.mesh ? to.mesh && from.mesh->grid == to.mesh->grid
                                        : from.triangles || from.points->size() == 1);
    const bool are_tracked = from.tracking != Tracking::none && from.tracking == to.tracking;
    if (!is_same_net && !are_tracked) return from;
    // As between the steps of a run, the nearer one decides which particles exist.
    auto near = std::make_shared<Geometry>(fraction > 0.5 ? to : from);
    auto far = std::make_shared<Geometry>(fraction > 0.5 ? from : to);
    const double share_of_far = std::min(fraction, 1 - fraction);
    if (is_same_net && !are_tracked) near->mesh = far->mesh = std::make_shared<Mesh>();
    Geometry blended =
        blend_steps(std::array{WeightedStep{near, 1 - share_of_far}, WeightedStep{far, share_of_far}});
    blended.mesh = from.mesh;
    if (!blended.radii) blended.radius = std::lerp(from.radius, to.radius, static_cast<float>(fraction));
    if (from.normals && to.normals && from.normals->size() == to.normals->size() &&
        same_items(from.normal_corners, to.normal_corners)) {
        std::vector<Vec3f> normals(from.normals->size());
        for (std::size_t i = 0; i < normals.size(); ++i)
            normals[i] = unit_or_zero(glm::mix(Vec3((*from.normals)[i]), Vec3((*to.normals)[i]), fraction));
        blended.normals = share(std::move(normals));
    }
    return blended;
}

}  // namespace oscar
