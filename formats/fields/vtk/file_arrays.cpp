#include "formats/fields/vtk/file_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// Before VTK 6.3, ghosts had the number of their layer in place of bits.
constexpr std::string_view ghost_levels = "vtkGhostLevels";

}  // namespace

bool is_array_wanted(const geometry::WantedFields& wanted, const std::string& name) {
    return is_wanted(wanted, name) || name == geometry::ghost_field || name == ghost_levels;
}

void add_array(CellMesh& geometry, Field field) {
    if (field.info.name == ghost_levels) {
        std::vector<float> marks = field.numbers();
        for (float& mark : marks) mark = mark > 0 ? geometry::duplicate_item : 0;
        field = Field::of(geometry::ghost_field, std::move(marks), 1, field.info.on_cells);
    }
    if (field.info.name.empty()) return geometry::add_left_out(geometry, "an array with no name is left out");
    if (geometry.find_field(field.info.name, field.info.on_cells) == nullptr)
        return geometry.fields.push_back(std::move(field));
    geometry::add_left_out(
        geometry,
        fmt::format("of the arrays called `{:.60}`, all but the first are left out", field.info.name));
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

CellMesh prepare_for_display(CellMesh geometry) {
    if (geometry.cells->cell_count() == 0) {
        std::erase_if(geometry.fields, [](const Field& field) { return field.info.on_cells; });
        geometry.in_file = geometry.counts();
        geometry::set_cells(geometry, geometry::vertex_cells(geometry.points.size()));
    }
    return geometry::without_ghosts(std::move(geometry));
}

}  // namespace oscar::formats
