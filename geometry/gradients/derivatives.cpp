#include "geometry/gradients/derivatives.hpp"

#include <algorithm>

#include "geometry/fields/field_operations.hpp"
#include "geometry/gradients/gradients.hpp"
#include "geometry/recipes/registration.hpp"

namespace oscar::geometry {
namespace {

std::string unnamed_derivative(const std::string& name) {
    return "the " + name;
}

Field take_in_space(CellMesh& geometry) {
    const Field field = take_quantity(geometry);
    return field.width() == 2 ? rearranged(field, {0, 1, 0}, {1, 1, 0}) : field;
}

void write_gradients(const CellMesh& mesh, const Field& field, const Field* at_points,
                     DerivativeWriter& writer) {
    if (mesh.cells->dimensions <= 1) {
        const auto nothing = [](std::size_t /*item*/) { return no_gradient(); };
        return for_each_block(field.item_count(), [&](Block block) { writer.write_block(block, nothing); });
    }
    if (mesh.cells->is_grid() && gradient_on_grid(mesh, field, writer)) return;
    if (field.info.on_cells) return gradient_on_cells(mesh, field, at_points, writer);
    gradient_at_points(mesh, field, writer);
}

}  // namespace

CellMesh GradientOp::apply(CellMesh geometry) const {
    const Field field = take_in_space(geometry);
    const std::optional<Field> at_points =
        has_point_values ? std::optional(take_in_space(geometry)) : std::nullopt;
    if (outputs.empty()) return geometry;
    // A step may lack either.
    const bool has_both = at_points && !at_points->info.on_cells && at_points->width() == field.width();
    for (const bool keeps_doubles : {false, true}) {
        DerivativeWriter writer(field, outputs, normal, keeps_doubles);
        write_gradients(geometry, field, has_both ? &*at_points : nullptr, writer);
        if (!keeps_doubles && !writer.fits_floats()) continue;
        for (Field& made : writer.take_fields()) {
            made.info.name = unnamed_derivative(made.info.name);
            geometry.fields.push_back(std::move(made));
        }
        break;
    }
    return geometry;
}

CellMesh DerivativesOp::apply(const CellMesh& given) const {
    CellMesh mesh = highest_cells(given);
    for (const char* name : derivative_names) {
        const Field* found = mesh.find_field(unnamed_derivative(name));
        if (found == nullptr) continue;
        Field named = *found;
        named.info.name = name;
        mesh.fields.erase(mesh.fields.begin() + (found - mesh.fields.data()));
        mesh.set_field(std::move(named));
    }
    return mesh;
}

void want_derivative(std::vector<Operation>& operations, const std::string& name) {
    if (std::ranges::count(derivative_names, name) == 0) return;
    for (Operation& operation : operations) {
        const auto* old = operation.as<GradientOp>();
        if (old == nullptr || std::ranges::count(old->outputs, name) > 0) continue;
        GradientOp more = *old;
        more.outputs.insert(std::ranges::lower_bound(more.outputs, name), name);
        operation = std::move(more);
    }
}

OSCAR_OPERATION(GradientOp);
OSCAR_OPERATION(DerivativesOp);

}  // namespace oscar::geometry
