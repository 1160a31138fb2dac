#include "geometry/meshes/cell_operations.hpp"

#include <algorithm>
#include <bit>

#include "base/archive.hpp"
#include "geometry/meshes/cell_arrays.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using OldIndices = SharedArray<std::uint32_t>;

/// Some of a mesh's cells, with the old index of each of them and of their points.
struct CellSelection {
    std::shared_ptr<const Connectivity> cells;  ///< Null if all are kept, since a memo cannot hold its owner.
    OldIndices old_cells;
    OldIndices old_points;

    std::size_t bytes() const {
        return (cells ? cells->bytes() : 0) + old_cells.bytes() + old_points.bytes();
    }
};

struct SelectedPoints {
    SharedArray<Vec3f> points;

    std::size_t bytes() const { return points.bytes(); }
};

/// Whether the indices are most of all, from the first on, as are the solids of a mesh that ends with its
/// patches. Then arrays need not be copied.
bool is_long_prefix(const OldIndices& indices, std::size_t all) {
    return 2 * indices.size() > all && indices.back() + 1 == indices.size();
}

template <class T>
SharedArray<T> prefix_of(const SharedArray<T>& items, std::size_t count) {
    return {std::span(items).first(count), items.owner()};
}

SharedArray<Vec3f> selected_points(const CellMesh& mesh, const OldIndices& indices) {
    if (!mesh.cells->is_lattice && is_long_prefix(indices, mesh.points.size()))
        return prefix_of(mesh.points, indices.size());
    return array_of(indices.size(), [&](std::size_t i) { return mesh.point_at(indices[i]); });
}

Field selected_values(const Field& field, const OldIndices& indices) {
    if (wide_values(field) != nullptr || !is_long_prefix(indices, field.item_count()))
        return field.gathered(indices);
    if (indices.size() == field.item_count()) return field;
    Field first = Field::of(field.info.name, prefix_of(field.values, indices.size() * field.width()),
                            field.width(), field.info.on_cells);
    first.info.take_meaning_of(field.info);
    return first;
}

CellLists<SharedArray> first_cells_of(const Connectivity& mesh, const CellCounts& counts) {
    return {.types = prefix_of(mesh.types, counts.cells),
            .offsets = prefix_of(mesh.offsets, counts.cells + 1),
            .corners = prefix_of(mesh.corners, counts.corners),
            .face_offsets = prefix_of(mesh.face_offsets, counts.faces > 0 ? counts.cells : 0),
            .faces = prefix_of(mesh.faces, counts.faces > 0 ? mesh.faces.size() : 0)};
}

/// Also gives the selected points, which the checks of the cells need.
CellSelection select_cells(const CellMesh& geometry, const std::vector<char>& is_kept,
                           SharedArray<Vec3f>& points) {
    const Connectivity& mesh = *geometry.cells;
    const OldIndices cells =
        indices_where(is_kept.size(), [&](std::size_t cell) { return is_kept[cell] != 0; });
    if (cells.size() == is_kept.size()) return {};
    const WholeCells whole(mesh, cells);
    Marks marks(geometry.point_count());
    mark_points_of(mesh, cells, marks);
    const Subset used(std::move(marks));
    CellMesh kept{{.points = points = selected_points(geometry, used.items())}};
    if (!mesh.is_grid() && is_long_prefix(cells, is_kept.size()) &&
        is_long_prefix(used.items(), geometry.point_count())) {
        set_shared_cells(kept, first_cells_of(mesh, whole.counts()));
    } else {
        CellArrays arrays(whole.counts());
        whole.write(arrays, used);
        set_shared_cells(kept, arrays.finish());
    }
    return {kept.cells, cells, used.items()};
}

/// Where a choice is remembered in the mesh's memo.
struct ChoiceKey {
    std::string cache;
    std::size_t max_held;
    Digest key;
    /// Whether it may keep both solids and surfaces. Which of their points coincide depends on the positions.
    bool may_be_mixed = true;
};

CellMesh chosen_cells(const CellMesh& geometry, const ChoiceKey& choice, const auto& choose) {
    Memo& memo = *geometry.cells->memo;
    const Digest key_with_points = hash_of(choice.key, hash_items(geometry.points));
    const bool needs_points = choice.may_be_mixed && !geometry.cells->coincident_points.empty();
    SharedArray<Vec3f> new_points;
    const auto selection =
        memo.cache(choice.cache, choice.max_held).get(needs_points ? key_with_points : choice.key, [&] {
            return select_cells(geometry, choose(), new_points);
        });
    if (!selection->cells) return geometry;
    const OldIndices& points = selection->old_points;
    const auto selected = memo.cache("points of " + choice.cache, choice.max_held).get(key_with_points, [&] {
        return SelectedPoints{new_points.empty() ? selected_points(geometry, points) : new_points};
    });
    CellMesh kept{{.origin = geometry.origin, .points = selected->points, .left_out = geometry.left_out},
                  selection->cells};
    if (!geometry.ids.empty())
        kept.ids = array_of(points.size(), [&](std::size_t i) { return geometry.ids[points[i]]; });
    kept.part = geometry.part;
    for (const Field& field : geometry.fields)
        kept.fields.push_back(selected_values(field, field.info.on_cells ? selection->old_cells : points));
    return kept;
}

}  // namespace

CellMesh only_cells(const CellMesh& geometry, const std::vector<char>& is_kept) {
    if (std::find(is_kept.begin(), is_kept.end(), 0) == is_kept.end()) return geometry;
    return chosen_cells(geometry, {"marked cells", 2, hash_items(is_kept)},
                        [&]() -> auto& { return is_kept; });
}

CellMesh only_cells(const CellMesh& geometry, const Digest& key,
                    const std::function<std::vector<char>()>& choose) {
    constexpr std::size_t max_choices = 16;
    return chosen_cells(geometry, {"chosen cells", max_choices, key}, choose);
}

CellMesh highest_cells(const CellMesh& geometry) {
    const Connectivity& mesh = *geometry.cells;
    if (std::popcount(mesh.dimensions) <= 1) return geometry;
    const int highest = static_cast<int>(std::bit_width(mesh.dimensions)) - 1;
    return chosen_cells(geometry, {"highest cells", 1, {}, false}, [&] {
        std::vector<char> is_kept(mesh.cell_count());
        for_each_item(is_kept.size(), [&](std::size_t cell) {
            is_kept[cell] = dimension_of(mesh.types[cell]) == highest ? 1 : 0;
        });
        return is_kept;
    });
}

CellMesh without_ghosts(CellMesh geometry) {
    constexpr unsigned duplicate_or_hidden = 1 | 8 | 32;
    const Field* of_cells = geometry.find_field(ghost_field, true);
    const Field* of_points = geometry.find_field(ghost_field, false);
    if (of_cells == nullptr && of_points == nullptr) return geometry;
    const auto is_hidden = [&](MeshIndex point) { return has_ghost_mark(of_points, point, hidden_point); };
    std::vector<char> is_kept(geometry.cells->cell_count());
    for_each_cell(*geometry.cells, [&](std::size_t cell, CornerList corners) {
        const bool is_gone = has_ghost_mark(of_cells, cell, duplicate_or_hidden) ||
                             (of_points != nullptr && std::ranges::any_of(corners, is_hidden));
        is_kept[cell] = is_gone ? 0 : 1;
    });
    std::erase_if(geometry.fields, [](const Field& field) { return field.info.name == ghost_field; });
    return only_cells(geometry, is_kept);
}

}  // namespace oscar::geometry
