#include "geometry/fields/derivatives.hpp"
#include "geometry/filters/bridge.hpp"
#include "geometry/filters/gradients.hpp"
#include "geometry/filters/operations.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

Geometry apply_quietly(OperationFunction* apply, const void* operation, Geometry geometry,
                       const OperationContext& context) {
    const VtkErrorCapture ignored_errors;
    return apply(operation, std::move(geometry), context);
}

CellMesh GradientOp::apply(CellMesh geometry) const {
    const auto take = [&] {
        const Field field = take_quantity(geometry);
        return field.width() == 2 ? rearranged(field, {0, 1, 0}, {1, 1, 0}) : field;
    };
    const Field field = take();
    const std::optional<Field> at_points = has_point_values ? std::optional(take()) : std::nullopt;
    const bool on_cells = field.info.on_cells;
    // A step may lack either.
    const bool has_both = at_points && !at_points->info.on_cells && at_points->width() == field.width();
    std::vector<double> found;
    if (geometry.cells->is_grid()) found = gradient_on_grid(geometry, field);
    if (geometry.cells->dimensions <= 1) found.assign(3 * field.values.size(), NAN);
    if (found.empty())
        found = on_cells ? gradient_on_cells(geometry, field, has_both ? &*at_points : nullptr)
                         : gradient_at_points(geometry, field);
    geometry.fields.push_back(
        field_from_rounded(gradient_field, std::move(found), 3 * field.width(), on_cells));
    return geometry;
}

OSCAR_EXPORT_OPERATION(GradientOp);

}  // namespace oscar::geometry
