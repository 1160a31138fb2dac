#include "geometry/meshes/peaks.hpp"

#include <algorithm>

#include "geometry/meshes/cell_operations.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// The cells that have a level between their own value and those of all their corners.
std::vector<std::size_t> cells_cut_off(const Connectivity& mesh, const Field& on_cells,
                                       const Field& at_points, std::span<const double> levels) {
    const FieldValues own(on_cells);
    const FieldValues averaged(at_points);
    std::vector<std::size_t> found;
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < on_cells.values.size(); ++cell) {
        const std::span<const MeshIndex> corners = mesh.corners_of(cell, scratch);
        const auto parts_them = [&](double level) {
            return std::ranges::all_of(corners, [&](MeshIndex point) {
                return (own[cell] - level) * (averaged[point] - level) < 0;
            });
        };
        if (!corners.empty() && std::ranges::any_of(levels, parts_them)) found.push_back(cell);
    }
    return found;
}

}  // namespace

Field on_points_with_peaks(const CellMesh& mesh, const Field& field, std::span<const double> levels) {
    Field averaged = on_points(mesh, field);
    if (!field.info.on_cells) return averaged;
    const std::vector<std::size_t> candidates = cells_cut_off(*mesh.cells, field, averaged, levels);
    if (candidates.empty()) return averaged;
    const FieldValues own(field);
    std::vector<Range> around(mesh.point_count());
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < field.values.size(); ++cell) {
        for (const MeshIndex point : mesh.cells->corners_of(cell, scratch)) around[point].add(own[cell]);
    }
    std::vector<double> values = doubles_of(averaged);
    for (const std::size_t cell : candidates) {
        const std::span<const MeshIndex> corners = mesh.cells->corners_of(cell, scratch);
        Range near;
        for (const MeshIndex point : corners) near.add(around[point]);
        if (own[cell] != near.low && own[cell] != near.high) continue;
        for (const MeshIndex point : corners) values[point] = own[cell];
    }
    return field_from(field.info.name, std::move(values));
}

}  // namespace oscar::geometry
