#include <span>

#include "classes/materials/material.hpp"
#include "geometry/recipes/shape_source.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/surface/displacement.hpp"

namespace oscar::classes {

namespace {

constexpr double wire_width = 1.5;  // pixels

/// What a material does to the geometry itself.
std::vector<Operation> operations_of(const SurfaceMaterial& material, const Instance& drawn) {
    std::vector<Operation> operations;
    const std::optional<Finish>& finish = material.finish(false);
    const SurfaceProgram* program = finish && finish->program ? &*finish->program : nullptr;
    if (program != nullptr && program->reads(SurfaceProgram::uv)) operations.emplace_back(geometry::UvsOp());
    if (program != nullptr && program->sets(SurfaceProgram::height) && material.displacement() != 0)
        operations.emplace_back(geometry::displacement_by(*program, material.displacement(), drawn.material));
    if (material.texture() && !drawn.material.color_map)
        operations.emplace_back(geometry::TextureOp{material.texture()->path, material.repeats()});
    if (!material.wireframe()) return operations;
    const ShapeSource* shape = drawn.geometry.shape();
    operations.emplace_back(geometry::WireframeOp{.radius = material.wire_radius().value_or(0),
                                                  .is_net = shape != nullptr && shape->type().is_curved});
    return operations;
}

/// Whether the material of a PIECE has already added its operations.
bool has_material_operations(const std::vector<Operation>& operations) {
    return !operations.empty() && operations.back().type().traits.is_from_material;
}

}  // namespace

bool MaterialOverride::apply_to(Material& drawn, bool is_ground) const {
    std::optional<Color> chosen = color;
    if (material != nullptr && !chosen) chosen = material->color();
    if (material != nullptr && !chosen && material->texture()) chosen = Color{Vec3(1)};
    drawn.color = chosen.value_or(drawn.color);
    const double fade = opacity * (material != nullptr ? material->opacity() : 1);
    drawn.opacity *= fade;
    if (fade < 1 && drawn.ghost == 0) drawn.ghost = ghost;
    if (material != nullptr && material->finish(is_ground)) drawn.finish = material->finish(is_ground);
    return chosen.has_value();
}

void MaterialOverride::draw(const Modeler& modeler, Instance base, bool has_color,
                            std::vector<Instance>& instances) const {
    const std::size_t first = instances.size();
    has_color = apply_to(base.material) || has_color;
    modeler.draw(std::move(base), has_color, instances);
    if (material == nullptr) return;
    for (Instance& drawn : std::span(instances).subspan(first)) {
        std::vector<Operation>& operations = drawn.geometry.operations;
        if (drawn.is_ground || drawn.material.transfer_function || has_material_operations(operations))
            continue;
        if (material->wireframe() && !material->wire_radius() && drawn.material.pixel_width == 0 &&
            !geometry::any_operation(operations, &geometry::OperationTraits::draws_particles))
            drawn.material.pixel_width = wire_width;
        std::ranges::move(operations_of(*material, drawn), std::back_inserter(operations));
    }
}

}  // namespace oscar::classes
