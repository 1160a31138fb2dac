#include "formats/takes/take_geometry.hpp"

#include <algorithm>

#include "geometry/store/stored_geometry.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/invariants.hpp"
#include "stage/pictures/texture.hpp"

namespace oscar::formats {

namespace {

// Arrays are stored as they lie in memory, so their items' layout is part of the format.
static_assert(sizeof(Vec3f) == 12 && sizeof(Vec2f) == 8 && sizeof(Triangle) == 12 && sizeof(Bond) == 8 &&
              sizeof(Rgba) == 4);

using StoreArray = std::function<Digest(std::string_view)>;
using LoadArray = std::function<std::string(const Digest&)>;

/// An absent array is not stored.
StoredGeometry::Array store_unless_empty(const auto& array, const StoreArray& store_array) {
    return array.empty() ? std::nullopt : std::optional(store_array(geometry::bytes_of_array(array)));
}

void store_triangles(const TriangleMesh& mesh, const StoreArray& store_array, StoredGeometry& stored) {
    stored.is_cut_from_solids = mesh.is_cut_from_solids;
    stored.triangles = store_array(
        geometry::bytes_of_array(mesh.triangles));  // even if there are none, since they tell the kind
    stored.normals = store_unless_empty(mesh.normals, store_array);
    stored.normal_corners = store_unless_empty(mesh.normal_corners, store_array);
    stored.uvs = store_unless_empty(mesh.uvs, store_array);
    stored.colors = store_unless_empty(mesh.colors, store_array);
    if (!mesh.texture) return;
    const Image& picture = mesh.texture->picture();
    stored.texture_size = {picture.size.width, picture.size.height};
    stored.texture = store_array(geometry::bytes_of_array(picture.pixels));
    stored.is_see_through = mesh.texture->has_transparency();
}

void store_particles(const ParticleSet& particles, const StoreArray& store_array, StoredGeometry& stored) {
    stored.radius = particles.radius;
    stored.stick_radius = particles.stick_radius;
    stored.cell = particles.cell;
    stored.tracking = particles.tracking;
    stored.colors = store_unless_empty(particles.colors, store_array);
    stored.radii = store_unless_empty(particles.radii, store_array);
    if (particles.bonds) stored.bonds = store_array(geometry::bytes_of_array(*particles.bonds));
    stored.molecules = store_unless_empty(particles.molecules, store_array);
    if (particles.tracking == Tracking::by_id || !particles.ids.empty())
        stored.ids = store_array(geometry::bytes_of_array(particles.ids));
}

Error inconsistent_arrays_error() {
    return Error("this take is damaged: the arrays of a geometry do not fit together");
}

template <class T>
SharedArray<T> load_array(const StoredGeometry::Array& hash, const LoadArray& load_bytes) {
    return hash ? geometry::array_from_bytes<T>(load_bytes(*hash)) : SharedArray<T>();
}

TriangleMesh restore_triangles(const StoredGeometry& stored, const LoadArray& load_bytes) {
    TriangleMesh mesh;
    mesh.is_cut_from_solids = stored.is_cut_from_solids;
    mesh.triangles = load_array<Triangle>(stored.triangles, load_bytes);
    mesh.normals = load_array<Vec3f>(stored.normals, load_bytes);
    mesh.normal_corners = load_array<Triangle>(stored.normal_corners, load_bytes);
    mesh.uvs = load_array<Vec2f>(stored.uvs, load_bytes);
    mesh.colors = load_array<Rgba>(stored.colors, load_bytes);
    if (!stored.texture) return mesh;
    const auto pixels = load_array<std::uint8_t>(stored.texture, load_bytes);
    const auto [width, height] = stored.texture_size;
    if (pixels.size() != Image::channels * width * height) throw inconsistent_arrays_error();
    Image picture({width, height});
    picture.pixels = pixels.to_vector();
    mesh.texture = std::make_shared<Texture>(std::move(picture), stored.is_see_through);
    return mesh;
}

ParticleSet restore_particles(const StoredGeometry& stored, const LoadArray& load_bytes) {
    ParticleSet particles;
    particles.radius = stored.radius;
    particles.stick_radius = stored.stick_radius;
    particles.cell = stored.cell;
    particles.tracking = stored.tracking;
    particles.colors = load_array<Rgba>(stored.colors, load_bytes);
    particles.radii = load_array<float>(stored.radii, load_bytes);
    if (stored.bonds) particles.bonds = load_array<Bond>(stored.bonds, load_bytes);
    particles.molecules = load_array<std::uint32_t>(stored.molecules, load_bytes);
    particles.ids = load_array<std::int64_t>(stored.ids, load_bytes);
    return particles;
}

/// A geometry of the stored kind, without its points and fields.
Geometry restore_kind(const StoredGeometry& stored, const LoadArray& load_bytes) {
    if (stored.triangles) return restore_triangles(stored, load_bytes);
    if (!stored.grid) return restore_particles(stored, load_bytes);
    const auto cells = std::make_shared<Connectivity>();
    cells->grid = *stored.grid;
    cells->is_lattice = stored.is_lattice;
    return CellMesh{{}, cells};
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

StoredGeometry store_geometry(const Geometry& geometry, const StoreArray& store_array) {
    const PointSet& common = geometry.common();
    StoredGeometry stored{.origin = common.origin,
                          .points = store_array(geometry::bytes_of_array(common.points))};
    if (const auto* surface = geometry.get_if<TriangleMesh>()) store_triangles(*surface, store_array, stored);
    if (const auto* particles = geometry.get_if<ParticleSet>())
        store_particles(*particles, store_array, stored);
    // Of all cells, only a grid's can be drawn.
    if (const auto* mesh = geometry.get_if<CellMesh>(); mesh != nullptr && mesh->cells->is_grid()) {
        stored.grid = mesh->cells->grid;
        stored.is_lattice = mesh->cells->is_lattice;
    }
    if (!common.fields.empty()) {
        stored.field = common.fields[0].info;
        stored.values = store_array(geometry::bytes_of_array(common.fields[0].values));
    }
    return stored;
}

Geometry restore_geometry(const StoredGeometry& stored, const LoadArray& load_bytes) {
    Geometry geometry = restore_kind(stored, load_bytes);
    PointSet& common = geometry.common();
    common.origin = stored.origin;
    common.points = load_array<Vec3f>(stored.points, load_bytes);
    if (!stored.points || stored.field.has_value() != stored.values.has_value() ||
        broken_invariant(geometry) != nullptr)
        throw inconsistent_arrays_error();
    if (!stored.field) return geometry;
    common.fields = {{*stored.field, load_array<float>(stored.values, load_bytes)}};
    if (!covers(common.fields[0], geometry)) throw inconsistent_arrays_error();
    return geometry;
}

}  // namespace oscar::formats
