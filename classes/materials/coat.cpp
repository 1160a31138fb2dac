#include <set>
#include <span>

#include "classes/materials/material.hpp"
#include "geometry/surface/displacement.hpp"

namespace oscar {

namespace {

/// What a material does to the geometry itself.
std::vector<Operation> operations_of(const SurfaceMaterial& material, const Instance& drawn) {
    std::vector<Operation> operations;
    const std::optional<Finish>& finish = material.finish(false);
    const SurfaceProgram* program = finish && finish->program ? &*finish->program : nullptr;
    if (program != nullptr && program->reads(SurfaceProgram::uv)) operations.push_back({"uvs"});
    if (program != nullptr && program->sets(SurfaceProgram::height) && material.displacement() != 0)
        operations.push_back(displacement_by(*program, material.displacement(), drawn.material));
    if (material.texture() && !drawn.material.color_map)
        operations.push_back(
            {"texture", {material.repeats().x, material.repeats().y}, {material.texture()->path}});
    if (!material.wireframe()) return operations;
    operations.push_back({"wireframe", {material.wire_radius().value_or(0)}});
    if (std::set<std::string>{"sphere", "revolution", "tube", "patch", "nurbs"}.contains(
            drawn.geometry.source.name))
        operations.back().words = {"net"};
    return operations;
}

bool has_a_piece_dressed(const std::vector<Operation>& operations) {
    constexpr std::array<std::string_view, 4> names{"uvs", "displace", "texture", "wireframe"};
    return !operations.empty() && std::ranges::count(names, operations.back().name) > 0;
}

}  // namespace

bool Coat::tint(Material& drawn, bool is_ground) const {
    std::optional<Color> chosen = color;
    if (material != nullptr && !chosen) chosen = material->color();
    if (material != nullptr && !chosen && material->texture()) chosen = Color{Vec3(1)};
    drawn.color = chosen.value_or(drawn.color);
    drawn.opacity *= opacity * (material != nullptr ? material->opacity() : 1);
    if (material != nullptr && material->finish(is_ground)) drawn.finish = material->finish(is_ground);
    return chosen.has_value();
}

void Coat::draw(const Modeler& modeler, Instance base, bool has_color,
                std::vector<Instance>& instances) const {
    const std::size_t first = instances.size();
    has_color = tint(base.material) || has_color;
    modeler.draw(std::move(base), has_color, instances);
    if (material == nullptr) return;
    for (Instance& drawn : std::span(instances).subspan(first)) {
        std::vector<Operation>& operations = drawn.geometry.operations;
        if (drawn.is_ground || drawn.material.haze || has_a_piece_dressed(operations)) continue;
        std::ranges::move(operations_of(*material, drawn), std::back_inserter(operations));
    }
}

}  // namespace oscar
