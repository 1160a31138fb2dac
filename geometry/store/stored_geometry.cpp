#include "geometry/store/stored_geometry.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "geometry/store/blend.hpp"
#include "stage/data/mesh.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

namespace {

/// What is not a member of a geometry as it stands.
struct Extras {
    std::optional<FieldInfo> field;
    Shared<float> values;
    std::optional<std::array<Mesh::Index, 3>> grid;
    bool is_lattice = false;
    std::array<int, 2> texture_size{};
    Shared<std::uint8_t> texture;
};

void visit_all(Geometry& geometry, Extras& extras, auto& archive, const auto& array) {
    archive(geometry.origin, geometry.is_cut_from_solids, geometry.radius, geometry.stick_radius,
            geometry.tracking, geometry.cell, extras.field, extras.grid, extras.is_lattice,
            extras.texture_size);
    const auto each = [&](auto&... arrays) { (array(arrays), ...); };
    each(geometry.points, geometry.triangles, geometry.normals, geometry.normal_corners, geometry.uvs,
         geometry.colors, geometry.radii, geometry.bonds, geometry.molecules, geometry.ids, extras.values,
         extras.texture);
}

void visit_whole(Geometry& geometry, auto& archive, const auto& array) {
    Extras none;
    visit_all(geometry, none, archive, array);
    archive(geometry.has_all_bonds, geometry.part, geometry.in_file, geometry.left_out);
    for (Field& field : geometry.fields) {
        archive(field.info);
        array(field.values);
    }
}

template <class T>
Shared<T> array_from(const std::string& bytes) {
    std::vector<T> items(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(items.data()), items.size() * sizeof(T));
    return share(std::move(items));
}

bool stays_below(const auto& lists, std::size_t count) {
    return !lists ||
           std::ranges::all_of(*lists, [&](const auto& list) { return std::ranges::max(list) < count; });
}

bool fits_together(const Geometry& geometry, const Extras& extras) {
    if (!geometry.points) return false;
    const auto has = [](const auto& array, std::size_t count) { return !array || array->size() == count; };
    const std::size_t points = geometry.points->size();
    const std::size_t triangles = geometry.triangles ? geometry.triangles->size() : 0;
    const std::size_t normals = geometry.normals ? geometry.normals->size() : 0;
    const auto along = [&](std::size_t axis) {
        return extras.grid ? std::max<double>(extras.grid->at(axis), 0) : 0;
    };
    if (extras.field && extras.values) {
        const double items = extras.grid ? (extras.field->on_cells ? 0 : along(0) * along(1) * along(2))
                                         : static_cast<double>(extras.field->on_cells ? triangles : points);
        if (static_cast<double>(extras.values->size()) <
            items * static_cast<double>(extras.field->components.size()))
            return false;
    }
    return stays_below(geometry.triangles, points) && stays_below(geometry.bonds, points) &&
           stays_below(geometry.normal_corners, normals) && has(geometry.normal_corners, triangles) &&
           has(geometry.uvs, 3 * triangles) && has(geometry.radii, points) &&
           has(geometry.colors, geometry.triangles ? 3 * triangles : points) && has(geometry.ids, points) &&
           has(geometry.molecules, points) && (geometry.tracking != Tracking::by_id || geometry.ids) &&
           extras.field.has_value() == (extras.values != nullptr) &&
           has(extras.texture, Image::channels * extras.texture_size[0] * extras.texture_size[1]);
}

}  // namespace

std::string store_geometry(const Geometry& geometry,
                           const std::function<Digest(std::string_view)>& keep_array) {
    Geometry kept = geometry;
    const auto is_for_each_point = [&](const auto& array) {
        return !kept.triangles && array && array->size() == kept.points->size();
    };
    if (!is_for_each_point(kept.ids)) kept.ids = nullptr;
    if (!is_for_each_point(kept.molecules)) kept.molecules = nullptr;
    if (kept.triangles || (kept.tracking == Tracking::by_id && !kept.ids)) kept.tracking = Tracking::none;
    if (kept.triangles) kept.radii = nullptr, kept.bonds = nullptr;
    Extras extras;
    if (!kept.fields.empty()) extras.field = kept.fields[0].info, extras.values = kept.fields[0].values;
    if (kept.mesh && kept.mesh->is_grid())
        extras.grid = kept.mesh->grid, extras.is_lattice = kept.mesh->is_lattice;
    if (kept.texture) {
        const Image& picture = kept.texture->picture();
        extras.texture_size = {picture.size.width, picture.size.height};
        extras.texture = Shared<std::uint8_t>(kept.texture, &picture.pixels);
    }
    ArchiveWriter archive;
    visit_all(kept, extras, archive, [&]<class T>(const Shared<T>& array) {
        archive(array ? std::optional(keep_array(
                            {reinterpret_cast<const char*>(array->data()), array->size() * sizeof(T)}))
                      : std::nullopt);
    });
    if (kept.texture && kept.texture->is_see_through()) archive(true);
    return std::move(archive.bytes);
}

Geometry restore_geometry(std::string_view stored,
                          const std::function<std::string(const Digest&)>& array_of) {
    Geometry geometry;
    Extras extras;
    // The last flag is stored only where it is set.
    const std::string padded = std::string(stored) + '\0';
    ArchiveReader archive(padded);
    visit_all(geometry, extras, archive, [&]<class T>(Shared<T>& array) {
        std::optional<Digest> hash;
        archive(hash);
        array = nullptr;
        if (!hash) return;
        array = array_from<T>(array_of(*hash));
    });
    if (!fits_together(geometry, extras))
        throw Error("this take is damaged: the arrays of a geometry do not fit together");
    if (extras.field) geometry.fields = {{*extras.field, extras.values}};
    if (extras.grid)
        geometry.mesh = std::make_shared<Mesh>(Mesh{.grid = *extras.grid, .is_lattice = extras.is_lattice});
    if (extras.texture) {
        Image picture({extras.texture_size[0], extras.texture_size[1]});
        picture.pixels = *extras.texture;
        bool is_see_through = false;
        archive(is_see_through);
        geometry.texture = std::make_shared<Texture>(std::move(picture), is_see_through);
    }
    return geometry;
}

std::optional<std::string> pack_geometry(const Geometry& geometry) {
    if (geometry.mesh || geometry.texture) return std::nullopt;
    Geometry copy = geometry;
    ArchiveWriter archive;
    archive.bytes.reserve(geometry.bytes() + 1000);
    archive(std::uint64_t{copy.fields.size()});
    visit_whole(copy, archive, [&]<class T>(const Shared<T>& array) {
        archive(array != nullptr, std::uint64_t{array ? array->size() * sizeof(T) : 0});
        if (array)
            archive.bytes.append(reinterpret_cast<const char*>(array->data()), array->size() * sizeof(T));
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
        array = is_there ? array_from<T>(bytes) : nullptr;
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
