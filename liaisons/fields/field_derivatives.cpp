#include <fmt/core.h>

#include "formats/fields/common/mesh_formats.hpp"
#include "geometry/fields/reflection.hpp"
#include "geometry/gradients/derivatives.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {
namespace {

/// A solver that has a field on both cells and points has worked out the cells' values, and derived the
/// others.
LocatedText preferring_cells(const LocatedText& quantity) {
    const bool has_chosen = quantity.text.starts_with("cell:") || quantity.text.starts_with("point:");
    return {has_chosen ? quantity.text : "cell:" + quantity.text, quantity.span};
}

}  // namespace

void FieldModeler::add_own_fields(classes::QuantityScope& names) const {
    const std::optional<LocatedText> quantity = differentiated_quantity();
    if (!quantity) return;
    FieldInfo input{.components = std::vector<Range>(3)};
    try {
        input = classes::compile_quantity(preferring_cells(*quantity).text, names).info;
    } catch (const classes::UnknownField&) {  // NOLINT(bugprone-empty-catch): `add_gradient` reports it
    } catch (Error& error) {
        throw std::move(error).at(quantity->span);
    }
    const bool is_vector = input.components.size() > 1;
    std::vector<std::pair<const char*, std::size_t>> made{{"gradient", is_vector ? 9 : 3}};
    if (is_vector) made.insert(made.end(), {{"vorticity", 3}, {"Q", 1}, {"divergence", 1}});
    // An older field of the same name stays in the list, but loses its name.
    for (const auto& [name, components] : made) {
        for (FieldInfo& old : names.field_infos) old.name = old.name == name ? "" : old.name;
        names.field_infos.push_back(
            {.name = name, .on_cells = input.on_cells, .components = std::vector<Range>(components)});
    }
}

std::size_t FieldModeler::gradient_position() const {
    const std::vector<const FieldModeler*> all = field_chain();
    std::size_t position = all.size() - 1;
    while (position > 0 && all[position - 1]->keeps_cells() && !all[position - 1]->warp_by()) --position;
    const LocatedText quantity = preferring_cells(*differentiated_quantity());
    return compile(quantity, false, false).info.on_cells ? position : all.size() - 1;
}

void FieldModeler::add_gradient(Recipe& recipe) const {
    const LocatedText quantity = preferring_cells(*differentiated_quantity());
    const FieldInfo info = compile(quantity, false, false).info;
    if (info.components.size() > 3)
        throw Error("a gradient is taken of a number or a vector").at(quantity.span);
    bool has_point_values = false;
    if (info.on_cells) {
        // The values on the boundary are those of the patches, or else of the points.
        const bool is_of_solids = field_chain()[gradient_position()]->input_summary().dimensions >= 8;
        for (const std::string& name : is_of_solids ? part_names() : std::vector<std::string>())
            add_wanted_field(recipe, formats::part_request(name));
        const LocatedText at_points{quantity.text.substr(quantity.text.find(':') + 1), quantity.span};
        has_point_values = !compile(at_points, false, false).info.on_cells;
        if (has_point_values) add_quantity(recipe, at_points, true, false);
    }
    add_quantity(recipe, info.on_cells ? quantity : *differentiated_quantity(), true, false);
    recipe.operations.emplace_back(geometry::GradientOp{has_point_values});
}

void FieldModeler::add_derivatives(Recipe& recipe) const {
    const std::vector<const FieldModeler*> all = field_chain();
    Vec3 normal(0);
    for (const FieldModeler* link : std::span(all).subspan(gradient_position()))
        normal += link->slice_normal();
    const auto last = std::find_if(recipe.operations.rbegin(), recipe.operations.rend(),
                                   [](const Operation& one) { return one.is<geometry::GradientOp>(); });
    geometry::GradientOp gradient = *last->as<geometry::GradientOp>();
    gradient.normal = normal;
    *last = std::move(gradient);
    recipe.operations.emplace_back(geometry::DerivativesOp());
}

const FieldModeler* FieldModeler::find_parities(
    geometry::Reflection& mirror, const std::function<void(geometry::Reflection&)>& stated) const {
    using geometry::Parity;
    const FieldModeler* unknown = nullptr;
    mirror.parities = geometry::parities_of(root_field().scope(true, false).field_infos);
    for (const FieldModeler* link : field_chain()) {
        stated(mirror);
        const std::optional<LocatedText> quantity = link->differentiated_quantity();
        if (!quantity) continue;
        const classes::CompiledQuantity compiled = link->compile(*quantity, false, false);
        const std::optional<Parity> parity =
            mirror.parity_of(compiled.quantity, link->scope(true, false).field_infos);
        if (!parity && unknown == nullptr) unknown = link;
        const auto put = [&](const char* name, bool is_pseudo) {
            std::erase_if(mirror.parities,
                          [&](const geometry::FieldParity& old) { return old.name == name; });
            mirror.parities.push_back({name, is_pseudo ? Parity::pseudo : Parity::proper});
        };
        put("gradient", parity == Parity::pseudo);
        if (compiled.info.components.size() == 1) continue;
        put("vorticity", parity != Parity::pseudo);
        put("divergence", parity == Parity::pseudo);
        put("Q", false);
    }
    return unknown;
}

void FieldModeler::differentiate_again(const FieldModeler& gradient, Recipe& recipe) const {
    if (&gradient != source().get()) {
        throw Error(fmt::format("{} cannot tell the gradient of \"{}\" in its other half", description(),
                                gradient.differentiated_quantity()->text))
            .at(made_at())
            .hint("take the GRADIENT of the MIRROR");
    }
    gradient.add_gradient(recipe);
    recipe.operations.emplace_back(geometry::DerivativesOp());
}

}  // namespace oscar::liaisons
