#include "geometry/meshes/cell_operations.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

CellMesh only_cells(const CellMesh& geometry, const std::vector<char>& is_kept) {
    if (std::find(is_kept.begin(), is_kept.end(), 0) == is_kept.end()) return geometry;
    std::vector<MeshIndex> new_indices(geometry.point_count(), -1);
    std::vector<std::uint32_t> points;
    std::vector<std::uint32_t> cells;
    ConnectivityBuilder mesh;
    std::array<MeshIndex, 8> scratch{};
    for (std::uint32_t cell = 0; cell < is_kept.size(); ++cell) {
        if (is_kept[cell] == 0) continue;
        for (const MeshIndex point : geometry.cells->corners_of(cell, scratch)) {
            if (new_indices[point] >= 0) continue;
            new_indices[point] = static_cast<MeshIndex>(points.size());
            points.push_back(point);
        }
        cells.push_back(cell);
        mesh.add_cell_of(*geometry.cells, cell, new_indices);
    }
    CellMesh kept{
        {.origin = geometry.origin, .points = geometry.points_at(points), .left_out = geometry.left_out}};
    if (!geometry.ids.empty()) {
        std::vector<std::int64_t> ids(points.size());
        std::transform(points.begin(), points.end(), ids.begin(),
                       [&](std::uint32_t point) { return geometry.ids[point]; });
        kept.ids = std::move(ids);
    }
    kept.part = geometry.part;
    for (const Field& field : geometry.fields)
        kept.fields.push_back(field.gathered(field.info.on_cells ? cells : points));
    set_cells(kept, std::move(mesh));
    return kept;
}

CellMesh without_ghosts(CellMesh geometry) {
    constexpr unsigned duplicate_or_hidden = 1 | 8 | 32;
    const Field* of_cells = geometry.find_field(ghost_field, true);
    const Field* of_points = geometry.find_field(ghost_field, false);
    if (of_cells == nullptr && of_points == nullptr) return geometry;
    const auto is_hidden = [&](MeshIndex point) { return has_ghost_mark(of_points, point, hidden_point); };
    std::vector<char> is_kept(geometry.cells->cell_count());
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
        const bool is_gone = has_ghost_mark(of_cells, cell, duplicate_or_hidden) ||
                             (of_points != nullptr &&
                              std::ranges::any_of(geometry.cells->corners_of(cell, scratch), is_hidden));
        is_kept[cell] = is_gone ? 0 : 1;
    }
    std::erase_if(geometry.fields, [](const Field& field) { return field.info.name == ghost_field; });
    return only_cells(geometry, is_kept);
}

Field on_points(const CellMesh& geometry, const Field& field) {
    if (!field.info.on_cells) return field;
    const std::size_t width = field.width();
    return with_values(field, [&]<class T>(const SharedArray<T>& values) {
        std::vector<T> sums(geometry.point_count() * width);
        std::vector<float> counts(geometry.point_count());
        std::array<MeshIndex, 8> scratch{};
        for (std::size_t cell = 0; cell < values.size() / width; ++cell) {
            const T* value = &values[cell * width];
            if (std::isnan(*value)) continue;
            for (const MeshIndex point : geometry.cells->corners_of(cell, scratch)) {
                ++counts[point];
                for (std::size_t c = 0; c < width; ++c) sums[point * width + c] += value[c];
            }
        }
        for (std::size_t i = 0; i < sums.size(); ++i)
            sums[i] = counts[i / width] > 0 ? sums[i] / counts[i / width] : NAN;
        return field_from(field.info.name, std::move(sums), width);
    });
}

}  // namespace oscar::geometry
