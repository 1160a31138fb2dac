#include <fmt/core.h>

#include <algorithm>

#include "base/notices.hpp"
#include "director/director.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/secondary_structure.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/kind_operations.hpp"
#include "geometry/store/operations.hpp"
#include "liaisons/common/dot_size.hpp"
#include "liaisons/particles/particles.hpp"

namespace oscar::liaisons {
namespace {

constexpr double cartoon_margin = 2;

std::vector<Color> structure_colors() {
    return {Color::from_hex(0xC9CED6), Color::from_hex(0xE0574B), Color::from_hex(0xF2B632),
            Color::from_hex(0x9673C9), Color::from_hex(0x4DB380)};
}

std::vector<Color> colors_of_elements(const std::vector<std::string>& symbols) {
    std::vector<Color> colors;
    colors.reserve(symbols.size());
    for (const std::string& symbol : symbols)
        colors.push_back(geometry::element_colors().at(geometry::element_named(symbol)));
    return colors;
}

/// Whether a selection goes by nothing but keywords and such fields.
bool reads_only(const geometry::Selection& selection,
                const std::function<bool(const std::string&)>& is_allowed) {
    using enum geometry::Selection::Kind;
    if (selection.kind == within || selection.kind == formula) return false;
    if ((selection.kind == compare || selection.kind == match) && !is_allowed(selection.field)) return false;
    return std::ranges::all_of(selection.parts,
                               [&](const auto& part) { return reads_only(part, is_allowed); });
}

}  // namespace

double Particles::spacing() const {
    constexpr double single_particle_spacing = 0.5 / 0.45;
    const Summary& first = first_summary();
    if (first.points < 2) return single_particle_spacing;
    const Vec3 extent = first.bounds.high - first.bounds.low;
    double volume = 1;
    int dimensions = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (extent[axis] <= 1e-3 * glm::length(extent)) continue;
        volume *= extent[axis];
        ++dimensions;
    }
    if (dimensions == 0) return single_particle_spacing;
    return std::min(std::pow(volume / static_cast<double>(first.points), 1.0 / dimensions),
                    glm::length(extent) / (8 * 0.45));
}

ParticleStyle Particles::drawn_style() const {
    constexpr std::uint64_t min_points_in_cloud = 10'000;
    const ParticleStyle chosen = style();  // first, since a binding sets it
    if (style.is_set()) return chosen;
    if (dot_size()) return ParticleStyle::dots;
    if (radius() || radius_scale() != 1 || size_by() || arrows() || !has_data()) return chosen;
    const auto has_field = [&](const char* name) { return find_field(name, false).has_value(); };
    const bool is_cloud =
        first_summary().points >= min_points_in_cloud &&
        std::ranges::none_of(std::array{"radius", "diameter", "element", "type"}, has_field);
    return is_cloud ? ParticleStyle::dots : chosen;
}

double Particles::drawn_stick_radius() const {
    const double typical_bond_length = is_molecular() ? 1.5 : chosen_bond_length().value_or(spacing());
    return stick_radius().value_or(typical_bond_length * (style() == ParticleStyle::sticks ? 0.15 : 0.085) *
                                   radius_scale());
}

Particles::Sizing Particles::sizing() const {
    const double scale = radius_scale();
    const auto uniform_sizing = [](double size) { return Sizing{geometry::SpheresOp{size}, size}; };
    if (style() == ParticleStyle::sticks) return uniform_sizing(drawn_stick_radius());
    // Balls leave room for their sticks and arrows to be seen.
    const double fraction = style() == ParticleStyle::ball_and_stick
                                ? 0.45
                                : (arrows() && style() == ParticleStyle::spheres ? 0.4 : 1);
    // A little under half the spacing, so that neighbours nearly touch.
    const auto default_radius = [&] { return radius().value_or(0.45 * spacing() * fraction) * scale; };

    std::optional<LocatedText> field = size_by();
    if (!field && drawn_style() == ParticleStyle::dots) return uniform_sizing(default_radius());
    for (const char* name : {"radius", "diameter"}) {
        if (!field && !radius() && !size_by.is_set() && find_field(name, false)) field = {name};
    }
    if (field && (field->text == "radius" || field->text == "diameter") && !radius_range() && !size_range()) {
        const double factor = scale * (field->text == "radius" ? 1 : 0.5);
        const double largest = std::max(field_named(*field, true).range.high * factor, 0.0);
        return {geometry::FieldRadiiOp{field->text, factor}, largest, LocatedText{field->text}};
    }
    if (field) {
        const Range values = size_range() ? size_range().value() : range_of(*field, "size_range");
        const Range radii = radius_range() ? Range{radius_range()->low * scale, radius_range()->high * scale}
                                           : Range{0.25 * default_radius(), default_radius()};
        return {geometry::MappedRadiiOp{field->text, values, radii}, radii.high, LocatedText{field->text}};
    }
    if (radius() || !is_molecular()) return uniform_sizing(default_radius());
    const double factor = scale * (fraction < 1 ? 0.23 : 1);
    double largest = 0;
    for (const std::string& symbol : field_named({"element"}).categories)
        largest = std::max<double>(largest, geometry::van_der_waals_radius(geometry::element_named(symbol)));
    return {geometry::ElementRadiiOp{factor}, largest * factor, LocatedText{"element"}};
}

std::optional<double> Particles::drawn_radius() const {
    return has_data() && !radius() ? sizing().largest : radius();
}

double Particles::arrow_factor(const LocatedText& field) const {
    if (const auto chosen = arrow_scale()) return *chosen;
    const double longest = range_of(field, "arrow_scale").high;
    return longest > 0 ? 1.8 * spacing() / longest : 1;
}

double Particles::margin() const {
    const double around =
        style() == ParticleStyle::cartoon ? cartoon_margin * radius_scale() : sizing().largest;
    const std::optional<LocatedText>& vectors = arrows();
    return vectors && !arrow_scale() ? std::max(around, spacing()) : around;
}

Bounds Particles::extent() const {
    Bounds bounds = point_bounds().grown(margin());
    const std::shared_ptr<const ParticleSet> now = box() ? atoms({}) : nullptr;
    if (now && now->cell) bounds.add(now->cell->bounds());
    return bounds;
}

Bounds Particles::first_step_bounds() const {
    const Recipe recipe = base_recipe();
    if (!recipe.operations.empty() || !recipe.run()->preparation.operations.empty()) return {};
    const std::size_t first = framed_steps().first;
    return data().summary(first, first).bounds;
}

Bounds Particles::scene_bounds() const {
    const Recipe recipe = base_recipe();
    const auto [first, last] = framed_steps();
    const bool is_as_read = recipe.operations.empty() && recipe.run()->preparation.operations.empty();
    const Summary seen = is_as_read ? played_summary() : store().survey(recipe, first, last, 64)->total;
    if (const std::optional<SelectionText>& chosen = selection();
        chosen && seen.points == 0 && !is_open() && last - first < 64)
        director().warn(
            Diagnostic(fmt::format("\"{}\" selects nothing in `{}`", chosen->word.text, file_name())),
            chosen->word.span);
    Bounds bounds = seen.bounds.grown(margin());
    // What a stream's later steps will fill is best guessed from its box.
    const bool fills_box = uses_first_step_only() && !seen.cell_bounds.empty() &&
                           seen.cell_bounds.radius() < 4 * bounds.radius() && is_as_read;
    if (box() || fills_box) bounds.add(seen.cell_bounds);
    if (!fills_box && !(box() && !seen.cell_bounds.empty()) && !root_particles().center_on() &&
        !root_particles().fit())
        note_if_framed_by_first_step();
    return bounds;
}

std::optional<LocatedText> Particles::color_field(bool actor_has_color) const {
    if (color_by.is_set() || actor_has_color) return color_by();
    const std::optional<FieldInfo> chains = find_field("chain", false);
    const bool has_chains = chains && chains->categories.size() > 1;
    if (style() == ParticleStyle::cartoon) return LocatedText{has_chains ? "chain" : "structure", made_at()};
    if (style() == ParticleStyle::surface)
        return has_chains ? std::optional(LocatedText{"chain", made_at()}) : std::nullopt;
    for (const char* name : {"element", "type"}) {
        if (find_field(name, false)) return LocatedText{name, made_at()};
    }
    return std::nullopt;
}

void Particles::add_particle_colors(Instance& instance, const LocatedText& field) const {
    if (field.text == "structure")
        return add_colors_of_kinds(instance, field.text, geometry::structure_kinds, structure_colors());
    if (color_map() || color_range() || !geometry::names_elements(field_named(field)))
        return add_colors(instance, field);
    if (has_category_colors(field.text)) {
        const std::vector<std::string> symbols = elements_in_run(field);
        return add_colors_of_kinds(instance, field.text, symbols, colors_of_elements(symbols));
    }
    instance.material.color_map = {geometry::element_colors(),
                                   {0, static_cast<double>(geometry::element_colors().size() - 1)}};
    instance.geometry.operations.emplace_back(geometry::ColorByElementOp());
}

std::optional<classes::ColorKey> Particles::color_key(bool actor_has_color) const {
    std::optional<classes::ColorKey> key = DataModeler::color_key(actor_has_color);
    const std::optional<LocatedText> field = color_field(actor_has_color);
    if (!key || !field || !key->title.empty()) return key;
    // The map has the whole periodic table.
    key->title = field->text;
    key->kinds = elements_in_run(*field);
    key->map.stops = colors_of_elements(key->kinds);
    return key;
}

std::vector<std::string> Particles::elements_in_run(const LocatedText& field) const {
    // Where residues name the atoms, the first step has them all.
    return field_named(field, !find_field("resname", false)).categories;
}

Recipe Particles::recipe_of_kinds(Recipe drawn) const {
    for (Operation& operation : drawn.operations) {
        if (operation.is<geometry::ColorByElementOp>())
            operation = geometry::ColorKindsOp{"element", elements_in_run({"element", made_at()})};
    }
    Recipe recipe = DataModeler::recipe_of_kinds(std::move(drawn));
    if (style() == ParticleStyle::cartoon)
        recipe.operations.emplace_back(geometry::SelectOp{"protein or nucleic"});
    return recipe;
}

bool Particles::sample_tells_kinds(const std::string& field) const {
    const auto is_label = [&](const std::string& name) {
        const std::optional<FieldInfo> info = find_field(name, false);
        return name == "id" || name == "index" || (info && geometry::is_static_field(*info));
    };
    const std::optional<SelectionText>& chosen = selection();
    return is_label(field) &&
           (!chosen || reads_only(geometry::Selection::parse(chosen->word.text), is_label));
}

void Particles::fill_instance(Instance& instance, bool actor_has_color) const {
    const std::optional<LocatedText> colored_by = color_field(actor_has_color);
    const bool is_cartoon = style() == ParticleStyle::cartoon;
    if (is_cartoon && !find_field("structure", false)) {
        throw Error(fmt::format("a cartoon needs residues, and `{}` names none", file_name()))
            .at(made_at())
            .hint("give it a `topology=`: a PDB, GRO or PSF file");
    }
    const Summary* names = topology_summary();
    if (has_sticks() && !is_molecular() && !chosen_bond_length() &&
        (names != nullptr ? *names : first_summary()).bonds == 0) {
        throw Error(
            fmt::format(
                "sticks need bonds, and `{}` has neither bonds nor elements in angstroms to find them by",
                file_name()))
            .at(made_at())
            .hint("give it a `bond_length=`, `elements=` or a `topology=`");
    }
    const Sizing sizes =
        is_cartoon ? Sizing{geometry::CartoonOp{radius_scale()}, 0, LocatedText{"structure"}} : sizing();
    std::vector<LocatedText> fields;
    if (colored_by) fields.push_back(*colored_by);
    if (sizes.field) fields.push_back(*sizes.field);
    instance.geometry = recipe_of_selected(fields, has_sticks());
    if (colored_by) add_particle_colors(instance, *colored_by);

    std::vector<Operation>& operations = instance.geometry.operations;
    operations.push_back(style() == ParticleStyle::none ? Operation(geometry::SpheresOp{0})
                                                        : sizes.operation);
    if (drawn_style() == ParticleStyle::dots)
        instance.material.pixel_width =
            dot_size().value_or(default_dot_size(first_summary().points)) * radius_scale();
    if (has_sticks()) operations.emplace_back(geometry::SticksOp{drawn_stick_radius()});
    if (style() != ParticleStyle::surface) return;
    const double unit = is_molecular() ? 1.4 : std::max(sizes.largest, 1e-3 * spacing());
    operations.emplace_back(
        geometry::MolecularSurfaceOp{.probe_radius = probe_radius().value_or(unit), .spacing = unit * 0.3});
}

std::vector<Instance> Particles::extra_instances(const Instance& main, bool actor_has_color) const {
    std::vector<Instance> instances;
    if (const std::optional<LocatedText>& vectors = arrows()) {
        if (const std::size_t width = field_named(*vectors).components.size(); width < 2 || width > 3)
            throw Error(fmt::format("arrows want a vector, and \"{}\" is none", vectors->text))
                .at(vectors->span);
        const std::optional<LocatedText> colored_by =
            arrow_color() ? std::nullopt : color_field(actor_has_color);
        Instance drawn{.transform = main.transform,
                       .material = {arrow_color().value_or(main.material.color), main.material.opacity}};
        drawn.geometry = recipe_of_selected(
            colored_by ? std::vector{*vectors, *colored_by} : std::vector{*vectors}, false);
        if (colored_by) add_particle_colors(drawn, *colored_by);
        const double factor = arrow_factor(*vectors);
        drawn.geometry.operations.emplace_back(geometry::ArrowsOp{
            .field = vectors->text, .scale = factor, .radius = arrow_radius().value_or(0.05 * spacing())});
        instances.push_back(std::move(drawn));
    }
    if (!box()) return instances;
    const Bounds cell = first_summary().cell_bounds;
    if (cell.empty()) {
        director().warn(Diagnostic(fmt::format("`{}` has no box to draw", file_name())), made_at());
        return instances;
    }
    // The same steps as the atoms', so that they are read once.
    Instance outline{.transform = main.transform,
                     .geometry = main.geometry,
                     .material = {.color = box_color(), .pixel_width = box_width()}};
    outline.geometry.operations = {geometry::CellOutlineOp{0.004 * cell.radius()}};
    instances.push_back(std::move(outline));
    return instances;
}

void declare_idle_particles(Director& director) {
    using P = Particles;
    using enum ParticleStyle;
    const auto has_sticks = [](const P& one) {
        return one.style() == sticks || one.style() == ball_and_stick;
    };
    const auto has_radii = [](P& one) {
        return one.style() != sticks && one.style() != cartoon && one.style() != none;
    };
    const auto has_sizes = [](P& one) {
        if (one.size_by()) return true;
        const std::vector<std::string> names = one.field_names();
        return std::ranges::count(names, "radius") + std::ranges::count(names, "diameter") > 0;
    };
    // Bonds also keep molecules whole, and PARTICLES that are `of=` this one use its bond settings.
    const auto has_bonds = [=](P& one) {
        return std::ranges::any_of(one.director().kept<P>(), [&](const P* other) {
            const bool is_related =
                other == &one || other->source().get() != nullptr || one.source().get() != nullptr;
            return (is_related && (other->whole() || other->center_on() || other->fit())) ||
                   ((other == &one || other->source().get() != nullptr) && has_sticks(*other));
        });
    };
    IdleRules<P>(director)
        .only_if(
            {"topology", "elements", "unwrap", "whole", "center_on", "fit", "reference", "smooth"},
            [](P& one) { return one.source().get() == nullptr; },
            "only the one that has the file decides that")
        .only_if(
            {"reference"}, [](P& one) { return one.fit().has_value(); }, "it has no `fit=`")
        .only_if({"bond_length", "bonds_from"}, has_bonds, "its `style=` has no sticks")
        .only_if({"stick_radius"}, has_sticks, "its `style=` has no sticks")
        .only_if(
            {"probe_radius"}, [](P& one) { return one.style() == surface; },
            "its `style=` is not \"surface\"")
        .only_if({"radius", "size_by", "size_range", "radius_range"}, has_radii,
                 "its `style=` has no spheres")
        .only_if(
            {"radius"}, [](P& one) { return one.drawn_style() != dots; }, "it draws dots",
            "`dot_size=` is their size")
        .only_if(
            {"dot_size"}, [](P& one) { return one.drawn_style() == dots; }, "its `style=` is not \"dots\"")
        .only_if(
            {"radius_scale"}, [](P& one) { return one.style() != none; }, "its `style=` is \"none\"")
        .only_if({"size_range", "radius_range"}, has_sizes, "it has no `size_by=`")
        .only_with({"arrow_scale", "arrow_radius", "arrow_color"}, {"arrows"})
        .only_with({"box_color", "box_width"}, {"box"});
}

}  // namespace oscar::liaisons
