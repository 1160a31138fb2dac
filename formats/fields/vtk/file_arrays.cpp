#include "formats/fields/vtk/file_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// Before VTK 6.3, ghosts had the number of their layer in place of bits.
constexpr std::string_view ghost_levels = "vtkGhostLevels";

/// Reports an unnamed or duplicate array as left out.
bool is_new_array(CellMesh& geometry, const std::string& name, bool on_cells) {
    const auto is_same = [&](const FieldInfo& known) {
        return known.name == name && known.on_cells == on_cells;
    };
    const bool is_known = geometry.find_field(name, on_cells) != nullptr ||
                          std::ranges::any_of(geometry.unread_fields, is_same);
    if (name.empty()) geometry::add_left_out(geometry, "an array with no name is left out");
    if (is_known)
        geometry::add_left_out(
            geometry, fmt::format("of the arrays called `{:.60}`, all but the first are left out", name));
    return !name.empty() && !is_known;
}

void make_cloud(CellMesh& geometry, const PartMemo& memo) {
    std::erase_if(geometry.fields, [](const Field& field) { return field.info.on_cells; });
    std::erase_if(geometry.unread_fields, [](const FieldInfo& field) { return field.on_cells; });
    geometry.in_file = geometry.counts();
    const auto make = [&] {
        geometry::CellRuns cells;
        cells.add_uniform(vertex_cell, geometry.points.size(), 1,
                          [](std::size_t first, std::span<MeshIndex> points) {
                              std::iota(points.begin(), points.end(), static_cast<MeshIndex>(first));
                          });
        CellMesh cloud{{.points = geometry.points}};
        geometry::set_shared_cells(cloud, cells.finish());
        return CellMesh{{}, cloud.cells};
    };
    geometry.cells = memo.mesh("cloud", hash_of(geometry.points.size()), make).cells;
}

}  // namespace

FieldRequest request_for_arrays(const Extent& extent, geometry::WantedFields wanted) {
    if (wanted) wanted->insert(wanted->end(), {geometry::ghost_field, std::string(ghost_levels)});
    return FieldRequest::of(extent, std::move(wanted));
}

void add_array(CellMesh& geometry, Field field) {
    if (field.info.name == ghost_levels) {
        std::vector<float> marks = field.numbers();
        for (float& mark : marks) mark = mark > 0 ? geometry::duplicate_item : 0;
        field = Field::of(geometry::ghost_field, std::move(marks), 1, field.info.on_cells);
    }
    if (is_new_array(geometry, field.info.name, field.info.on_cells))
        geometry.fields.push_back(std::move(field));
}

void list_array(CellMesh& geometry, const std::string& name, std::size_t width, bool on_cells) {
    if (is_new_array(geometry, name, on_cells)) list_unread(geometry, name, width, on_cells);
}

void leave_out_text_array(CellMesh& geometry, const std::string& name) {
    geometry::add_left_out(geometry, fmt::format("`{:.60}` holds no numbers, so it is left out", name));
}

void leave_out_field_data(CellMesh& geometry, const std::string& name) {
    const bool is_a_date = std::ranges::count(time_array_names, name) > 0 || name == "TIMESTEP" ||
                           name == "CYCLE" || lower_case(name).ends_with("version");
    if (!is_a_date)
        geometry::add_left_out(
            geometry, fmt::format("`{:.60}` is neither on points nor on cells, so it is left out", name));
}

CellMesh prepare_for_display(CellMesh geometry, const PartMemo& memo) {
    if (geometry.cells->cell_count() == 0) make_cloud(geometry, memo);
    const auto is_ghosts = [](const Field& field) { return field.info.name == geometry::ghost_field; };
    std::vector<Field> ghosts;
    std::ranges::copy_if(geometry.fields, std::back_inserter(ghosts), is_ghosts);
    if (std::erase_if(geometry.fields, is_ghosts) == 0) return geometry;
    // Most such arrays mark nothing.
    if (std::ranges::none_of(ghosts, [](const Field& marks) { return marks.info.range.high > 0; }))
        return geometry;
    Digest choice;
    for (const Field& marks : ghosts) choice = hash_of(choice, marks.info.on_cells, hash_items(marks.values));
    return memo.with_cells_dropped(std::move(geometry), choice, [&](CellMesh mesh) {
        mesh.fields.insert(mesh.fields.end(), ghosts.begin(), ghosts.end());
        return geometry::without_ghosts(std::move(mesh));
    });
}

}  // namespace oscar::formats
