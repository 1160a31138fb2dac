#include "formats/takes/take_geometry.hpp"

#include <algorithm>

#include "geometry/store/stored_geometry.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/invariants.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar {

namespace {

// Arrays are stored as they lie in memory, so their items' layout is part of the format.
static_assert(sizeof(Vec3f) == 12 && sizeof(Vec2f) == 8 && sizeof(Triangle) == 12 && sizeof(Bond) == 8 &&
              sizeof(Rgba) == 4);

using KeepArray = std::function<Digest(std::string_view)>;
using LoadArray = std::function<std::string(const Digest&)>;

/// An absent array is not stored.
StoredGeometry::Array keep_unless_empty(const auto& array, const KeepArray& keep_array) {
    return array.empty() ? std::nullopt : std::optional(keep_array(bytes_of_array(array)));
}

void store_triangles(const TriangleMesh& mesh, const KeepArray& keep_array, StoredGeometry& stored) {
    stored.is_cut_from_solids = mesh.is_cut_from_solids;
    stored.triangles =
        keep_array(bytes_of_array(mesh.triangles));  // even if there are none, since they tell the kind
    stored.normals = keep_unless_empty(mesh.normals, keep_array);
    stored.normal_corners = keep_unless_empty(mesh.normal_corners, keep_array);
    stored.uvs = keep_unless_empty(mesh.uvs, keep_array);
    stored.colors = keep_unless_empty(mesh.colors, keep_array);
    if (!mesh.texture) return;
    const Image& picture = mesh.texture->picture();
    stored.texture_size = {picture.size.width, picture.size.height};
    stored.texture = keep_array(bytes_of_array(picture.pixels));
    stored.is_see_through = mesh.texture->is_see_through();
}

void store_particles(const ParticleSet& particles, const KeepArray& keep_array, StoredGeometry& stored) {
    stored.radius = particles.radius;
    stored.stick_radius = particles.stick_radius;
    stored.cell = particles.cell;
    stored.tracking = particles.tracking;
    stored.colors = keep_unless_empty(particles.colors, keep_array);
    stored.radii = keep_unless_empty(particles.radii, keep_array);
    if (particles.bonds) stored.bonds = keep_array(bytes_of_array(*particles.bonds));
    stored.molecules = keep_unless_empty(particles.molecules, keep_array);
    if (particles.tracking == Tracking::by_id || !particles.ids.empty())
        stored.ids = keep_array(bytes_of_array(particles.ids));
}

Error arrays_do_not_fit() {
    return Error("this take is damaged: the arrays of a geometry do not fit together");
}

template <class T>
SharedArray<T> load_array(const StoredGeometry::Array& hash, const LoadArray& array_of) {
    return hash ? array_from_bytes<T>(array_of(*hash)) : SharedArray<T>();
}

TriangleMesh restore_triangles(const StoredGeometry& stored, const LoadArray& array_of) {
    TriangleMesh mesh;
    mesh.is_cut_from_solids = stored.is_cut_from_solids;
    mesh.triangles = load_array<Triangle>(stored.triangles, array_of);
    mesh.normals = load_array<Vec3f>(stored.normals, array_of);
    mesh.normal_corners = load_array<Triangle>(stored.normal_corners, array_of);
    mesh.uvs = load_array<Vec2f>(stored.uvs, array_of);
    mesh.colors = load_array<Rgba>(stored.colors, array_of);
    if (!stored.texture) return mesh;
    const auto pixels = load_array<std::uint8_t>(stored.texture, array_of);
    const auto [width, height] = stored.texture_size;
    if (pixels.size() != Image::channels * width * height) throw arrays_do_not_fit();
    Image picture({width, height});
    picture.pixels = pixels.to_vector();
    mesh.texture = std::make_shared<Texture>(std::move(picture), stored.is_see_through);
    return mesh;
}

ParticleSet restore_particles(const StoredGeometry& stored, const LoadArray& array_of) {
    ParticleSet particles;
    particles.radius = stored.radius;
    particles.stick_radius = stored.stick_radius;
    particles.cell = stored.cell;
    particles.tracking = stored.tracking;
    particles.colors = load_array<Rgba>(stored.colors, array_of);
    particles.radii = load_array<float>(stored.radii, array_of);
    if (stored.bonds) particles.bonds = load_array<Bond>(stored.bonds, array_of);
    particles.molecules = load_array<std::uint32_t>(stored.molecules, array_of);
    particles.ids = load_array<std::int64_t>(stored.ids, array_of);
    return particles;
}

/// A geometry of the stored kind, without its points and fields.
Geometry restore_kind(const StoredGeometry& stored, const LoadArray& array_of) {
    if (stored.triangles) return restore_triangles(stored, array_of);
    if (!stored.grid) return restore_particles(stored, array_of);
    return CellMesh{{}, std::make_shared<Connectivity>(Connectivity{{*stored.grid, stored.is_lattice}})};
}

/// Whether the field has a value for each point, triangle or node of the grid.
bool covers(const Field& field, const Geometry& geometry) {
    const bool on_cells = field.info.on_cells;
    auto items = static_cast<double>(on_cells ? 0 : geometry.common().points.size());
    if (const auto* surface = geometry.get_if<TriangleMesh>(); surface != nullptr && on_cells)
        items = static_cast<double>(surface->triangles.size());
    if (const auto* mesh = geometry.get_if<CellMesh>(); mesh != nullptr && !on_cells) {
        items = 1;
        for (const MeshIndex nodes : mesh->cells->grid) items *= std::max(nodes, 0);
    }
    return static_cast<double>(field.values.size()) >= items * static_cast<double>(field.width());
}

}  // namespace

StoredGeometry store_geometry(const Geometry& geometry, const KeepArray& keep_array) {
    const PointSet& common = geometry.common();
    StoredGeometry stored{.origin = common.origin, .points = keep_array(bytes_of_array(common.points))};
    if (const auto* surface = geometry.get_if<TriangleMesh>()) store_triangles(*surface, keep_array, stored);
    if (const auto* particles = geometry.get_if<ParticleSet>())
        store_particles(*particles, keep_array, stored);
    // Of all cells, only a grid's can be drawn.
    if (const auto* mesh = geometry.get_if<CellMesh>(); mesh != nullptr && mesh->cells->is_grid()) {
        stored.grid = mesh->cells->grid;
        stored.is_lattice = mesh->cells->is_lattice;
    }
    if (!common.fields.empty()) {
        stored.field = common.fields[0].info;
        stored.values = keep_array(bytes_of_array(common.fields[0].values));
    }
    return stored;
}

Geometry restore_geometry(const StoredGeometry& stored, const LoadArray& array_of) {
    Geometry geometry = restore_kind(stored, array_of);
    PointSet& common = geometry.common();
    common.origin = stored.origin;
    common.points = load_array<Vec3f>(stored.points, array_of);
    if (!stored.points || stored.field.has_value() != stored.values.has_value() ||
        broken_invariant(geometry) != nullptr)
        throw arrays_do_not_fit();
    if (!stored.field) return geometry;
    common.fields = {{*stored.field, load_array<float>(stored.values, array_of)}};
    if (!covers(common.fields[0], geometry)) throw arrays_do_not_fit();
    return geometry;
}

}  // namespace oscar
