#include "geometry/meshes/cell_operations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// Of some items of a field, one that has the commonest value. Of equally common values, the least wins.
std::uint32_t commonest(const Field& field, std::span<const MeshIndex> items) {
    const auto value_of = [&](MeshIndex item) { return field.values[item * field.width()]; };
    MeshIndex best = items[0];
    std::ptrdiff_t most = 0;
    for (const MeshIndex item : items) {
        const std::ptrdiff_t count = std::ranges::count(items, value_of(item), value_of);
        if (count == std::ssize(items)) return item;
        if (count > most || (count == most && value_of(item) < value_of(best))) best = item;
        most = std::max(most, count);
    }
    return best;
}

Field commonest_at_points(const CellMesh& geometry, const Field& field) {
    std::array<MeshIndex, 8> scratch{};
    std::vector<std::size_t> starts(geometry.point_count() + 2);
    for (std::size_t cell = 0; cell < field.item_count(); ++cell) {
        for (const MeshIndex point : geometry.cells->corners_of(cell, scratch)) ++starts[point + 2];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<MeshIndex> cells(starts.back());
    for (MeshIndex cell = 0; std::cmp_less(cell, field.item_count()); ++cell) {
        for (const MeshIndex point : geometry.cells->corners_of(cell, scratch))
            cells[starts[point + 1]++] = cell;
    }
    std::vector<std::uint32_t> chosen(geometry.point_count());
    for (std::size_t point = 0; point < chosen.size(); ++point) {
        const std::span around = std::span(cells).subspan(starts[point], starts[point + 1] - starts[point]);
        if (!around.empty()) chosen[point] = commonest(field, around);
    }
    Field found = field.gathered(chosen);
    found.info.on_cells = false;
    return found;
}

constexpr const char* source_cell_field = "the source cell";

/// For each point of `made`, the nearest corner of the cell of `whole` that it was cut from.
std::vector<std::uint32_t> nearest_corners(const CellMesh& made, const CellMesh& whole,
                                           const FieldValues& sources) {
    std::vector<std::uint32_t> nearest(made.point_count());
    std::vector<char> is_found(made.point_count());
    std::array<MeshIndex, 8> scratch{};
    std::array<MeshIndex, 8> source_scratch{};
    for (std::size_t cell = 0; cell < made.cells->cell_count(); ++cell) {
        for (const MeshIndex point : made.cells->corners_of(cell, scratch)) {
            if (std::exchange(is_found[point], 1) != 0) continue;
            const auto corners =
                whole.cells->corners_of(static_cast<std::size_t>(sources[cell]), source_scratch);
            nearest[point] = std::ranges::min(corners, {}, [&](MeshIndex corner) {
                return glm::distance(whole.point_at(corner), made.point_at(point));
            });
        }
    }
    return nearest;
}

}  // namespace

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
    if (field.info.is_discrete() && field.item_count() > 0) return commonest_at_points(geometry, field);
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
        for (std::size_t i = 0; field.info.kind == FieldKind::direction && i < sums.size(); i += width) {
            const std::span sum = std::span(sums).subspan(i, width);
            const T length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), T{0}));
            for (T& component : sum) component /= length > 0 ? length : 1;
        }
        return field_from(field.info.name, std::move(sums), width);
    });
}

CellMesh cut_keeping_categories(CellMesh geometry, const std::function<CellMesh(const CellMesh&)>& cut) {
    const auto discrete = std::ranges::stable_partition(geometry.fields, [](const Field& field) {
        return field.info.on_cells || !field.info.is_discrete() || field.info.kind == FieldKind::color;
    });
    if (discrete.empty()) return cut(geometry);
    const std::vector<Field> kept(discrete.begin(), discrete.end());
    geometry.fields.erase(discrete.begin(), discrete.end());
    std::vector<double> numbers(geometry.cells->cell_count());
    std::iota(numbers.begin(), numbers.end(), 0.0);
    geometry.fields.push_back(field_from(source_cell_field, std::move(numbers), 1, true));

    CellMesh made = cut(geometry);
    const Field* sources = made.find_field(source_cell_field, true);
    if (sources == nullptr) return made;
    const std::vector<std::uint32_t> nearest = nearest_corners(made, geometry, FieldValues(*sources));
    std::erase_if(made.fields, [](const Field& field) { return field.info.name == source_cell_field; });
    for (const Field& field : kept) made.fields.push_back(field.gathered(nearest));
    return made;
}

}  // namespace oscar::geometry
