#include "liaisons/fields/field.hpp"

#include <fmt/core.h>

#include <set>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "director/director.hpp"
#include "formats/fields/field_files.hpp"
#include "geometry/blending/matching.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/gradients/derivatives.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/store/operations.hpp"

namespace oscar::liaisons {

const formats::Format& FieldModeler::format() const {
    return formats::field_format;
}

DataName FieldModeler::open(const DataName& data) {
    DataName whole{.stream = data.stream};
    std::set<std::string> seen;
    for (const std::string& path : data.files) {
        if (data.stream != 0 && path.ends_with(".foam"))
            throw Error("an OpenFOAM case cannot be followed as a stream")
                .in_file(path)
                .hint("give it as `file=`; with `--watch`, the film is shot again as steps arrive");
        const std::string opened = data.stream != 0 ? path : formats::field_file_for(path);
        if (seen.insert(opened).second) whole.files.push_back(opened);
    }
    return DataModeler::open(whole);
}

std::vector<const FieldModeler*> FieldModeler::field_chain() const {
    std::vector<const FieldModeler*> all;
    for (const DataModeler* link : chain()) all.push_back(static_cast<const FieldModeler*>(link));
    return all;
}

const DataModeler& FieldModeler::slot_provider(const std::function<bool(const DataModeler&)>& has_set) const {
    const std::vector<const DataModeler*> all = chain();
    const auto found =
        std::find_if(all.rbegin(), all.rend(), [&](const DataModeler* link) { return has_set(*link); });
    return found != all.rend() ? **found : *this;
}

classes::QuantityScope FieldModeler::scope(bool with_last_step, bool with_own_fields) const {
    Summary known = first_summary();
    if (const std::size_t last = known_times().size() - 1; with_last_step) known.add(data().outline(last));
    classes::QuantityScope names{.field_infos = std::move(known.field_infos),
                                 .noise_seed = director().noise_seed()};
    for (const FieldModeler* link : field_chain()) {
        if (with_own_fields || link != this) link->add_own_fields(names);
    }
    return names;
}

std::vector<std::string> FieldModeler::field_names() const {
    std::vector<std::string> names;
    for (const FieldInfo& field : scope(true).field_infos) {
        if (!field.name.empty() && std::ranges::count(names, field.name) == 0) names.push_back(field.name);
    }
    return names;
}

std::vector<std::string> FieldModeler::part_names() const {
    const FieldInfo* parts = first_summary().find_field(geometry::part_field);
    return parts != nullptr ? parts->categories : std::vector<std::string>();
}

classes::CompiledQuantity FieldModeler::compile(const LocatedText& quantity, bool with_factors,
                                                bool with_own_fields) const {
    std::string unknown;
    for (const bool with_last_step : {false, true}) {
        const auto compile_now = [&] {
            classes::QuantityScope names = scope(with_last_step, with_own_fields);
            if (with_factors) names.factors = factors();
            return classes::compile_quantity(quantity.text, names);
        };
        try {
            classes::CompiledQuantity compiled = compile_now();
            // Only the values tell a field's kind.
            const std::size_t step = with_last_step ? known_times().size() - 1 : data().first_nonempty_step();
            if (data().measure(step, compiled.field_names())) compiled = compile_now();
            // A field of that name wins over the time, even if only later steps have it.
            if (!with_last_step && compiled.quantity.reads_time() && scope(true).has_field("time")) continue;
            return compiled;
        } catch (const classes::UnknownField& field) {
            unknown = field.name;
        } catch (Error& error) {
            throw std::move(error).at(quantity.span);
        }
    }
    throw no_such_field({unknown, quantity.span});
}

classes::Factors FieldModeler::factors() const {
    classes::Factors all;
    for (const FieldModeler* link : field_chain()) {
        for (const auto& [name, factor] : link->factors_()) all[name] = factor;
    }
    return all;
}

void FieldModeler::set_factor(const LocatedText& field, double factor) {
    if (!scope(true).has_field(field.text)) throw no_such_field(field);
    factors_.modify([&](classes::Factors& all) { all[field.text] = factor; });
}

void FieldModeler::set_unit(const LocatedText& field, const std::string& unit) {
    field_named(field, false);
    units_.modify([&](auto& all) { all[field.text] = unit; });
}

std::string FieldModeler::unit_of(const LocatedText& quantity) const {
    field_named(quantity, false);
    std::string unit;
    for (const FieldModeler* link : field_chain()) {
        // A part of a field has that field's unit.
        for (const std::string& name : {quantity.text.substr(0, quantity.text.rfind('.')), quantity.text}) {
            if (link->units_().contains(name)) unit = link->units_().at(name);
        }
    }
    return unit;
}

FieldInfo FieldModeler::add_quantity(Recipe& recipe, const LocatedText& quantity, bool with_factors,
                                     bool with_own_fields) const {
    classes::CompiledQuantity compiled = compile(quantity, with_factors, with_own_fields);
    for (const std::string& name : compiled.field_names()) {
        add_wanted_field(recipe, name);
        geometry::want_derivative(recipe.operations, name);
    }
    recipe.operations.emplace_back(geometry::QuantityOp{std::move(compiled.quantity)});
    return std::move(compiled.info);
}

void FieldModeler::add_vector_quantity(Recipe& recipe, const LocatedText& quantity) const {
    if (const std::size_t width = add_quantity(recipe, quantity, false).components.size();
        width != 2 && width != 3)
        throw Error(fmt::format("{} wants a vector, and \"{}\" is none", description(), quantity.text))
            .at(quantity.span);
}

std::string FieldModeler::provide_field(Recipe& recipe, const LocatedText& name) const {
    add_quantity(recipe, name, true);
    return geometry::quantity_field;
}

LocatedText FieldModeler::default_vector() const {
    std::optional<LocatedText> found;
    for (const FieldInfo& field : first_summary().field_infos) {
        if (field.components.size() != 2 && field.components.size() != 3) continue;
        if (field.name == "U" || lower_case(field.name).starts_with("vel")) return {field.name, made_at()};
        if (!found) found = {field.name, made_at()};
    }
    if (!found)
        throw Error(fmt::format("{} has no `field=`, and `{}` no vector", description(), file_name()))
            .at(made_at());
    return *found;
}

Recipe FieldModeler::recipe_without_deleted() const {
    Recipe recipe = DataModeler::base_recipe();
    recipe.run()->cohesion.reads_third_step = data_name().stream == 0;
    // Lone points are found again in the next step by their ids.
    for (const FieldInfo& field : first_summary().field_infos) {
        if (first_summary().dimensions == 1 && geometry::may_hold_point_ids(field))
            add_wanted_field(recipe, field.name);
    }
    const FieldModeler& first = root_field();
    std::optional<LocatedText> alive = first.alive_by();
    const auto statuses = [&] {
        std::vector<FieldInfo> found;
        for (const FieldInfo& field : first_summary().field_infos) {
            const std::string name = lower_case(field.name);
            if (!first.alive_by.is_set() && field.on_cells && field.components.size() == 1 &&
                (name == "status" || name == "erosion_status" || name == "death_status" || name == "death"))
                found.push_back(field);
        }
        return found;
    };
    for (const FieldInfo& field : statuses()) data().measure(data().first_nonempty_step(), {field.name});
    for (const FieldInfo& field : statuses()) {
        if (field.range.low < 0 || field.range.high > 1) continue;
        const bool marks_dead = lower_case(field.name) == "death";
        if (!marks_dead && field.range.high == 1) alive = {"cell:" + field.name, made_at()};
        if (marks_dead && field.range.low == 0) alive = {"cell:1 - " + field.name, made_at()};
    }
    if (!alive) return recipe;
    first.add_quantity(recipe, *alive, false);
    // Each step is marked before the blend, so that no element blends towards what it holds once it is
    // deleted.
    if (const Quantity& status = recipe.find_operation<geometry::QuantityOp>()->quantity;
        !status.reads_time())
        recipe.run()->preparation.operations.emplace_back(
            geometry::QuantityOp{status, geometry::alive_field});
    recipe.operations.emplace_back(geometry::ThresholdOp{.limits = {-0.5, 0.5}, .keeps_inside = false});
    return recipe;
}

Recipe FieldModeler::recipe_through(std::size_t count, bool with_warps) const {
    Recipe recipe = recipe_without_deleted();
    const std::vector<const FieldModeler*> all = field_chain();
    std::map<std::size_t, const FieldModeler*> gradients;
    for (const FieldModeler* link : std::span(all).first(count)) {
        if (link->differentiated_quantity()) gradients[link->gradient_position()] = link;
    }
    for (std::size_t i = 0; i < count; ++i) {
        if (gradients.contains(i)) {
            gradients[i]->add_gradient(recipe);
            if (gradients[i] != all[i]) recipe.operations.emplace_back(geometry::CachePointOp());
        }
        const std::size_t before = recipe.operations.size();
        all[i]->add_operation(recipe);
        if (recipe.operations.size() > before) recipe.operations.emplace_back(geometry::CachePointOp());
        if (with_warps && i + 1 < count) all[i]->add_warp(recipe);
    }
    return recipe;
}

Recipe FieldModeler::recipe_before_warp() const {
    return recipe_through(field_chain().size(), true);
}

Recipe FieldModeler::base_recipe() const {
    Recipe recipe = recipe_before_warp();
    add_warp(recipe);
    return recipe;
}

GeometryPtr FieldModeler::skin() const {
    Recipe recipe = base_recipe();
    recipe.operations.emplace_back(geometry::SkinOp());
    return store().build(recipe);
}

Recipe FieldModeler::recipe_of(const LocatedText& quantity, bool is_warped) const {
    Recipe recipe = is_warped ? base_recipe() : recipe_before_warp();
    add_quantity(recipe, quantity, true);
    return recipe;
}

std::shared_ptr<const geometry::GeometryStore::Survey> FieldModeler::survey_of(
    const LocatedText& quantity) const {
    const std::size_t last = times().size() - 1;
    return store().survey(recipe_of(quantity, false), 0, last);
}

Recipe FieldModeler::recipe_at(const LocatedText& quantity, std::size_t step) const {
    Recipe recipe = recipe_of(quantity, false);
    recipe.run()->time = known_times()[step];
    return recipe;
}

std::size_t FieldModeler::links_needed_for(const LocatedText& quantity) const {
    const std::vector<std::string> used = compile(quantity).field_names();
    std::size_t count = 0;
    const std::vector<const FieldModeler*> all = field_chain();
    classes::QuantityScope so_far{.field_infos = first_summary().field_infos};
    for (std::size_t i = 0; i < all.size(); ++i) {
        const std::size_t known = so_far.field_infos.size();
        all[i]->add_own_fields(so_far);
        const auto is_used = [&](const FieldInfo& field) { return std::ranges::count(used, field.name) > 0; };
        if (std::ranges::any_of(std::span(so_far.field_infos).subspan(known), is_used)) count = i + 1;
    }
    return count;
}

std::shared_ptr<const geometry::GeometryStore::Survey> FieldModeler::survey_of_source(
    const LocatedText& quantity, bool with_factors) const {
    Recipe recipe = recipe_through(links_needed_for(quantity), false);
    add_quantity(recipe, quantity, with_factors);
    auto survey = store().survey(recipe, 0, uses_first_step_only() ? 0 : known_times().size() - 1);
    // What the first step leaves out has been reported already.
    if (!survey->total.left_out.empty() && first_summary().left_out.empty())
        director().notices.warn(Diagnostic(survey->total.left_out).in_file(file_name()));
    return survey;
}

FieldInfo FieldModeler::measure_quantity(const LocatedText& quantity, bool with_factors) const {
    const std::vector<FieldInfo> found = survey_of_source(quantity, with_factors)->total.field_infos;
    return found.empty() ? field_named(quantity, false) : found[0];
}

FieldInfo FieldModeler::field_named(const LocatedText& name, bool in_whole_run) const {
    const FieldInfo info = compile(name).info;
    return in_whole_run && info.categories.empty() ? measure_quantity(name, true) : info;
}

double FieldModeler::drawn_warp_scale() const {
    const std::optional<double> diagonal_fraction = warp_share();
    const std::optional<LocatedText>& by = warp_by();
    if (!diagonal_fraction || !by || !has_data()) return warp_scale();
    const std::vector<Range> ranges = survey_of_source(*by, false)->ranges;
    const auto [step, fraction] = shown_moment();
    const Range range = ranges.at(std::min(step + (fraction > 0.5 ? 1 : 0), ranges.size() - 1));
    const double largest = range.empty() ? 0 : std::max(-range.low, range.high);
    return largest > 0 ? *diagonal_fraction * 2 * mesh_summary().bounds.radius() / largest : 0;
}

void FieldModeler::set_warp_scale(double scale) {
    warp_scale.set(scale);
    warp_share.set(std::nullopt);
}

void FieldModeler::add_warp(Recipe& recipe) const {
    const std::optional<LocatedText>& by = warp_by();
    if (!by) return;
    const FieldInfo shifts = add_quantity(recipe, *by, false);
    recipe.run()->cohesion.displacement = shifts.name;
    if (shifts.components.size() > 3)
        throw Error(fmt::format("cannot warp by \"{}\": it must be a number or a vector", by->text))
            .at(by->span);
    recipe.operations.emplace_back(geometry::WarpOp{drawn_warp_scale() * std::sin(glm::radians(phase()))});
}

FieldModeler::MeshSummary FieldModeler::input_summary() const {
    const auto* before = static_cast<const FieldModeler*>(source().get());
    return before != nullptr ? before->mesh_summary()
                             : MeshSummary{first_summary().bounds, first_summary().dimensions};
}

Range FieldModeler::input_span(const Vec3& direction) const {
    // Like a summary's bounds, it is that of the mesh before any cut.
    const std::vector<const FieldModeler*> all = field_chain();
    const auto keeps_bounds = [](const FieldModeler& link) {
        return link.mesh_summary().bounds.corners() == link.input_summary().bounds.corners();
    };
    std::size_t count = all.size() - 1;
    while (count > 0 && keeps_bounds(*all[count - 1])) --count;
    Recipe recipe = recipe_through(count, false);
    const std::string height =
        fmt::format("({}) * x + ({}) * y + ({}) * z", direction.x, direction.y, direction.z);
    recipe.operations.emplace_back(geometry::QuantityOp{classes::compile_quantity(height, {}).quantity});
    const std::size_t step = data().first_nonempty_step();
    return store().survey(recipe, step, step)->ranges.at(0);
}

FieldModeler::MeshSummary FieldModeler::mesh_summary() const {
    field_chain();  // throws if the chain has a cycle
    MeshSummary own = input_summary();
    update_summary(own);
    return own;
}

}  // namespace oscar::liaisons
