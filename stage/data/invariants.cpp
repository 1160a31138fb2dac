#include "stage/data/invariants.hpp"

#include <algorithm>
#include <functional>

#include "base/assert.hpp"

namespace oscar::inline stage {

namespace {

template <class T>
bool is_absent_or_sized(const SharedArray<T>& items, std::size_t count) {
    return items.empty() || items.size() == count;
}

template <class T>
bool all_index_below(const SharedArray<T>& indices, std::size_t limit) {
    const auto is_below = [&](auto index) { return static_cast<std::size_t>(index) < limit; };
    return std::all_of(indices.begin(), indices.end(), [&](const T& item) {
        if constexpr (std::is_integral_v<T>) {
            return is_below(item);
        } else {
            return std::all_of(item.begin(), item.end(), is_below);
        }
    });
}

const char* broken_by_fields(const PointSet& geometry, std::size_t points, std::size_t cells) {
    for (const Field& field : geometry.fields) {
        if (field.width() == 0 ||
            field.values.size() != field.width() * (field.info.on_cells ? cells : points))
            return "a field has one item for each point, or for each cell";
        const auto category_count = static_cast<float>(field.info.categories.size());
        const auto is_category = [&](float value) { return value >= 0 && value < category_count; };
        if (category_count > 0 && !std::all_of(field.values.begin(), field.values.end(), is_category))
            return "the values of a field of kinds index its names";
    }
    return nullptr;
}

const char* broken_by(const TriangleMesh& mesh) {
    const std::size_t triangles = mesh.triangles.size();
    if (!all_index_below(mesh.triangles, mesh.points.size())) return "triangles index points";
    if (mesh.normal_corners.size() != (mesh.normals.empty() ? 0 : triangles) ||
        !all_index_below(mesh.normal_corners, mesh.normals.size()))
        return "where there are normals, each corner indexes one";
    if (!is_absent_or_sized(mesh.uvs, 3 * triangles) || !is_absent_or_sized(mesh.colors, 3 * triangles))
        return "texture coordinates and colours come three to a triangle";
    return broken_by_fields(mesh, mesh.points.size(), triangles);
}

const char* broken_by(const ParticleSet& particles) {
    const std::size_t count = particles.points.size();
    const SharedArray<std::int64_t>& ids = particles.ids;
    if (!is_absent_or_sized(particles.radii, count) || !is_absent_or_sized(particles.colors, count) ||
        !is_absent_or_sized(particles.molecules, count) || !is_absent_or_sized(ids, count))
        return "radii, colours, molecules and ids come one to a particle";
    if ((particles.bonds && !all_index_below(*particles.bonds, count)) ||
        !all_index_below(particles.molecules, count))
        return "bonds and molecules index particles";
    if (particles.tracking == Tracking::by_id && ids.size() != count)
        return "particles that are tracked by id have ids";
    if (std::adjacent_find(ids.begin(), ids.end(), std::greater_equal<>()) != ids.end())
        return "the ids of particles ascend";
    return broken_by_fields(particles, count, 0);
}

const char* broken_by(const CellMesh& mesh) {
    const Connectivity& cells = *mesh.cells;
    if (cells.is_grid() && mesh.points.size() != (cells.is_lattice ? 8 : cells.grid_points()))
        return "a grid has all its points, and a lattice its eight corners";
    if (cells.offsets.size() != cells.types.size() + 1 || cells.offsets.back() != std::ssize(cells.corners))
        return "offsets divide the corners among the cells";
    if (!all_index_below(cells.corners, mesh.points.size())) return "cells index points";
    if (!is_absent_or_sized(mesh.ids, mesh.point_count())) return "ids come one to a point";
    return broken_by_fields(mesh, mesh.point_count(), cells.cell_count());
}

}  // namespace

const char* broken_invariant(const Geometry& geometry) {
    if (const auto* mesh = geometry.get_if<TriangleMesh>()) return broken_by(*mesh);
    if (const auto* mesh = geometry.get_if<CellMesh>()) return broken_by(*mesh);
    return broken_by(geometry.as<ParticleSet>());
}

void assert_invariants(const Geometry& geometry) {
    OSCAR_ASSERT(broken_invariant(geometry) == nullptr, broken_invariant(geometry));
}

}  // namespace oscar::inline stage
