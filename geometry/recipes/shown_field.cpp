#include "geometry/recipes/shown_field.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace oscar::geometry {

Field field_in(const PointSet& geometry, const std::string& name) {
    std::optional<Field> field = geometry.field_named(name);
    if (!field) throw Error(fmt::format("this step has no field `{}`", name));
    return std::move(*field);
}

void show_values(PointSet& geometry, std::vector<float> values, bool on_cells, bool is_categorical) {
    geometry.fields.insert(
        geometry.fields.begin(),
        Field::of(is_categorical ? shown_categories : shown_values, std::move(values), 1, on_cells));
    if (is_categorical) geometry.fields[0].info.kind = FieldKind::identifier;
}

}  // namespace oscar::geometry
