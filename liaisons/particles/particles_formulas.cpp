// Formulas in the place of a PARTICLES' fields. Each becomes a field that is named by its text, so colours,
// sizes, arrows, selections and queries need not know of formulas.

#include <fmt/core.h>

#include <algorithm>

#include "director/director.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"
#include "liaisons/particles/particles.hpp"

namespace oscar::liaisons {

std::optional<classes::CompiledQuantity> Particles::formula_named(const LocatedText& word) const {
    if (find_field(word.text, false)) return std::nullopt;
    classes::QuantityScope scope{.noise_seed = director().noise_seed(), .is_of_particles = true};
    for (const std::string& name : field_names()) {
        // A dump's own columns of these names know nothing of unwrapping, centring or the box's walls.
        if (name != "x" && name != "y" && name != "z")
            scope.field_infos.push_back(find_field(name, false).value());
    }
    const bool is_surely_formula = word.text.find_first_of("+*/^%(<>=") != std::string::npos ||
                                   word.text.find(" - ") != std::string::npos;
    try {
        return classes::compile_quantity(word.text, scope);
    } catch (const classes::UnknownField& field) {
        if (is_surely_formula) throw no_such_field({field.name, word.span});
    } catch (Error& error) {
        if (is_surely_formula) throw std::move(error).at(word.span);
    }
    return std::nullopt;
}

FieldInfo Particles::field_named(const LocatedText& name, bool in_whole_run) const {
    std::optional<classes::CompiledQuantity> formula = formula_named(name);
    FieldInfo info = formula ? formula->info : DataModeler::field_named(name, in_whole_run);
    info.name = name.text;
    // The data's own summary knows nothing of formulas, nor of the categories that a script finds in numbers.
    const bool needs_levels = stated_kind(name.text) == FieldKind::category && info.categories.empty();
    if (!in_whole_run || !(formula || needs_levels)) return info;
    const std::size_t first = data().first_nonempty_step();
    const std::size_t last = uses_first_step_only() ? first : known_times().size() - 1;
    Recipe recipe = recipe_of_all({}, {name}, false);
    if (needs_levels) recipe.operations.emplace_back(geometry::ColorOp{name.text});
    const auto survey = store().survey(recipe, first, last);
    if (survey->total.field_infos.empty()) return info;
    info = survey->total.field_infos[0];
    info.name = name.text;
    return info;
}

void Particles::require_field(Recipe& recipe, std::vector<Operation>& operations,
                              const LocatedText& name) const {
    std::optional<classes::CompiledQuantity> formula = formula_named(name);
    if (!formula) return add_wanted_field(recipe, DataModeler::field_named(name).name);
    for (const std::string& field : formula->field_names()) add_wanted_field(recipe, field);
    Operation operation = geometry::QuantityOp{std::move(formula->quantity), name.text};
    if (operations.empty() || operations.back() != operation) operations.push_back(std::move(operation));
}

void Particles::require_fields_of(Recipe& recipe, std::vector<Operation>& operations,
                                  const SelectionText& selection, std::vector<std::string>& named) const {
    const SourceSpan& span = selection.word.span;
    const std::size_t earlier = named.size();
    std::vector<std::string> implied;
    geometry::Selection::parse(selection.word.text).list_fields(named, implied, [&](const std::string& word) {
        return formula_named({word, span}).has_value();
    });
    for (const std::string& name : std::span(named).subspan(earlier)) {
        const std::optional<classes::CompiledQuantity> formula = formula_named({name, span});
        if (formula && formula->info.components.size() > 1)
            throw Error(fmt::format("`{}` compares vectors, and a selection can compare only numbers", name))
                .at(span)
                .hint("take a component, or the `length`");
        require_field(recipe, operations, {name, span});
    }
    for (const std::string& name : implied) add_wanted_field(recipe, name);
}

}  // namespace oscar::liaisons
