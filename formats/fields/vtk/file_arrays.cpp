#include "formats/fields/vtk/file_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

/// Before VTK 6.3, ghosts had the number of their layer in place of bits.
constexpr std::string_view ghost_levels = "vtkGhostLevels";

}  // namespace

bool is_array_wanted(const WantedFields& wanted, const std::string& name) {
    return is_wanted(wanted, name) || name == ghost_field || name == ghost_levels;
}

void add_array(CellMesh& geometry, Field field) {
    if (field.info.name == ghost_levels) {
        std::vector<float> marks = field.numbers();
        for (float& mark : marks) mark = mark > 0 ? duplicate_item : 0;
        field = Field::of(ghost_field, std::move(marks), 1, field.info.on_cells);
    }
    if (field.info.name.empty()) return add_left_out(geometry, "an array with no name is left out");
    if (geometry.find_field(field.info.name, field.info.on_cells) == nullptr)
        return geometry.fields.push_back(std::move(field));
    add_left_out(geometry, fmt::format("of the arrays called `{:.60}`, all but the first are left out",
                                       field.info.name));
}

void leave_out_text_array(CellMesh& geometry, const std::string& name) {
    add_left_out(geometry, fmt::format("`{:.60}` holds no numbers, so it is left out", name));
}

void leave_out_field_data(CellMesh& geometry, const std::string& name) {
    const bool is_a_date = std::ranges::count(names_of_time, name) > 0 || name == "TIMESTEP" ||
                           name == "CYCLE" || lower_case(name).ends_with("version");
    if (!is_a_date)
        add_left_out(geometry,
                     fmt::format("`{:.60}` is neither on points nor on cells, so it is left out", name));
}

CellMesh as_shown(CellMesh geometry) {
    if (geometry.cells->cell_count() == 0) {
        std::erase_if(geometry.fields, [](const Field& field) { return field.info.on_cells; });
        geometry.in_file = geometry.counts();
        set_cells(geometry, vertex_cells(geometry.points.size()));
    }
    return without_ghosts(std::move(geometry));
}

}  // namespace oscar
