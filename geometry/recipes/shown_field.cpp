#include "geometry/recipes/shown_field.hpp"

#include <fmt/core.h>

#include "base/error.hpp"

namespace oscar {

Field field_in(const PointSet& geometry, const std::string& name) {
    std::optional<Field> field = geometry.field_named(name);
    if (!field) throw Error(fmt::format("this step has no field `{}`", name));
    return std::move(*field);
}

void show_values(PointSet& geometry, std::vector<float> values, bool on_cells, bool are_kinds) {
    geometry.fields.insert(geometry.fields.begin(),
                           Field::of(are_kinds ? shown_kinds : shown_values, std::move(values), 1, on_cells));
}

}  // namespace oscar
