#include "formats/takes/take_geometry.hpp"

#include <algorithm>

#include "geometry/store/stored_geometry.hpp"
#include "stage/data/mesh.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

namespace {

// Arrays are stored as they lie in memory, so their items' layout is part of the format.
static_assert(sizeof(Vec3f) == 12 && sizeof(Vec2f) == 8 && sizeof(Triangle) == 12 && sizeof(Bond) == 8 &&
              sizeof(Rgba) == 4);

bool stays_below(const auto& lists, std::size_t count) {
    return !lists ||
           std::ranges::all_of(*lists, [&](const auto& list) { return std::ranges::max(list) < count; });
}

/// Whether the field has a value for each point, triangle or node of the grid.
bool covers(const Field& field, const Geometry& geometry, const StoredGeometry& stored) {
    const bool on_cells = field.info.on_cells;
    const std::size_t triangles = geometry.triangles ? geometry.triangles->size() : 0;
    auto items = static_cast<double>(on_cells ? triangles : geometry.points->size());
    if (stored.grid) {
        items = on_cells ? 0 : 1;
        for (const std::int32_t nodes : *stored.grid) items *= std::max(nodes, 0);
    }
    return static_cast<double>(field.values->size()) >= items * static_cast<double>(field.width());
}

bool fits_together(const Geometry& geometry, const StoredGeometry& stored) {
    if (!geometry.points || stored.field.has_value() != stored.values.has_value()) return false;
    const auto has = [](const auto& array, std::size_t count) { return !array || array->size() == count; };
    const std::size_t points = geometry.points->size();
    const std::size_t triangles = geometry.triangles ? geometry.triangles->size() : 0;
    const std::size_t normals = geometry.normals ? geometry.normals->size() : 0;
    return stays_below(geometry.triangles, points) && stays_below(geometry.bonds, points) &&
           stays_below(geometry.normal_corners, normals) && has(geometry.normal_corners, triangles) &&
           has(geometry.uvs, 3 * triangles) && has(geometry.radii, points) &&
           has(geometry.colors, geometry.triangles ? 3 * triangles : points) && has(geometry.ids, points) &&
           has(geometry.molecules, points) && (geometry.tracking != Tracking::by_id || geometry.ids) &&
           (geometry.fields.empty() || covers(geometry.fields[0], geometry, stored));
}

}  // namespace

StoredGeometry store_geometry(const Geometry& geometry,
                              const std::function<Digest(std::string_view)>& keep_array) {
    const auto keep = [&](const auto& array) -> StoredGeometry::Array {
        return array ? std::optional(keep_array(bytes_of_array(*array))) : std::nullopt;
    };
    const auto keep_for_each_point = [&](const auto& array) {
        return array && array->size() == geometry.points->size() ? keep(array) : std::nullopt;
    };
    StoredGeometry stored{.origin = geometry.origin,
                          .is_cut_from_solids = geometry.is_cut_from_solids,
                          .radius = geometry.radius,
                          .stick_radius = geometry.stick_radius,
                          .cell = geometry.cell,
                          .points = keep(geometry.points),
                          .triangles = keep(geometry.triangles),
                          .normals = keep(geometry.normals),
                          .normal_corners = keep(geometry.normal_corners),
                          .uvs = keep(geometry.uvs),
                          .colors = keep(geometry.colors)};
    if (!geometry.triangles) {
        stored.radii = keep(geometry.radii);
        stored.bonds = keep(geometry.bonds);
        stored.molecules = keep_for_each_point(geometry.molecules);
        stored.ids = keep_for_each_point(geometry.ids);
        if (geometry.tracking != Tracking::by_id || stored.ids) stored.tracking = geometry.tracking;
    }
    if (!geometry.fields.empty()) {
        stored.field = geometry.fields[0].info;
        stored.values = keep(geometry.fields[0].values);
    }
    if (geometry.mesh && geometry.mesh->is_grid()) {
        stored.grid = geometry.mesh->grid;
        stored.is_lattice = geometry.mesh->is_lattice;
    }
    if (geometry.texture) {
        const Image& picture = geometry.texture->picture();
        stored.texture_size = {picture.size.width, picture.size.height};
        stored.texture = keep(&picture.pixels);
        stored.is_see_through = geometry.texture->is_see_through();
    }
    return stored;
}

Geometry restore_geometry(const StoredGeometry& stored,
                          const std::function<std::string(const Digest&)>& array_of) {
    const auto load = [&]<class T>(Shared<T>& array, const StoredGeometry::Array& hash) {
        array = hash ? array_from_bytes<T>(array_of(*hash)) : nullptr;
    };
    Geometry geometry{.origin = stored.origin,
                      .is_cut_from_solids = stored.is_cut_from_solids,
                      .radius = stored.radius,
                      .stick_radius = stored.stick_radius,
                      .tracking = stored.tracking,
                      .cell = stored.cell};
    load(geometry.points, stored.points);
    load(geometry.triangles, stored.triangles);
    load(geometry.normals, stored.normals);
    load(geometry.normal_corners, stored.normal_corners);
    load(geometry.uvs, stored.uvs);
    load(geometry.colors, stored.colors);
    load(geometry.radii, stored.radii);
    load(geometry.bonds, stored.bonds);
    load(geometry.molecules, stored.molecules);
    load(geometry.ids, stored.ids);
    if (stored.field) load(geometry.fields.emplace_back(Field{*stored.field, {}}).values, stored.values);
    Shared<std::uint8_t> pixels;
    load(pixels, stored.texture);
    const auto [width, height] = stored.texture_size;
    if (!fits_together(geometry, stored) || (pixels && pixels->size() != Image::channels * width * height))
        throw Error("this take is damaged: the arrays of a geometry do not fit together");
    if (stored.grid)
        geometry.mesh = std::make_shared<Mesh>(Mesh{.grid = *stored.grid, .is_lattice = stored.is_lattice});
    if (pixels) {
        Image picture({width, height});
        picture.pixels = *pixels;
        geometry.texture = std::make_shared<Texture>(std::move(picture), stored.is_see_through);
    }
    return geometry;
}

}  // namespace oscar
