#include "base/round_numbers.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/fields/vtk_operations.hpp"
#include "geometry/store/operations.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar {
namespace {

constexpr unsigned wires = 0b0011;
constexpr unsigned faces = 0b1100;

}  // namespace

void FieldModeler::paint(Instance& instance, Recipe recipe, bool actor_has_color) const {
    instance.geometry = std::move(recipe);
    if (const std::optional<Word>& field = actor_has_color ? color_by() : inherited(&DataModeler::color_by))
        add_colors(instance, *field);
}

bool FieldModeler::origin_is_lattice() const {
    return store().build(living())->as<CellMesh>().cells->is_lattice;
}

std::string FieldModeler::how_averaged(const Word& quantity) const {
    const CompiledQuantity compiled = compile(quantity);
    const std::vector<std::string> used = compiled.field_names();
    const bool on_cells = compiled.info.on_cells;
    if (on_cells && !std::ranges::any_of(links(), &FieldModeler::averages)) return "";
    const std::string format = data().format_name();
    const auto is_on_cells = [&](const FieldInfo& field) {
        return field.on_cells && std::ranges::count(used, field.name) > 0;
    };
    const bool is_averaged_here =
        on_cells || format.starts_with("OpenFOAM") || quantity.text.find("averaged") != std::string::npos;
    if (is_averaged_here && std::ranges::any_of(first_summary().field_infos, is_on_cells))
        return "cell values averaged";
    const auto is_of_elements = [](const std::string& name) {
        return name.find("STR") != std::string::npos || name == "PE" || name == "FLUX";
    };
    return format.find("CalculiX") != std::string::npos && std::ranges::any_of(used, is_of_elements)
               ? "averaged at nodes"
               : "";
}

std::optional<ColorKey> FieldModeler::color_key(bool actor_has_color) const {
    std::optional<ColorKey> key = DataModeler::color_key(actor_has_color);
    const std::optional<Word>& quantity = inherited(&DataModeler::color_by);
    if (!key || !quantity) return std::nullopt;
    key->title = quantity->text;
    if (key->title.ends_with(".mises"))
        key->title = "von Mises " + key->title.substr(0, key->title.rfind('.'));
    key->unit = unit_of(*quantity);
    if (std::string how = how_averaged(*quantity); !how.empty()) key->notes.push_back(std::move(how));
    for (const FieldModeler* link : links()) {
        if (link->warp_by() && link->drawn_warp_scale() != 1)
            key->notes.push_back("deformation × " + typeset_number(link->drawn_warp_scale(), 3));
    }
    return key;
}

Operation FieldModeler::edge_operation(EdgeStyle style) const {
    const double usual = outline().bounds.radius() * (style == EdgeStyle::all ? 0.0016 : 0.0028);
    return EdgesOp{.radius = edge_radius().value_or(usual),
                   .least_degrees = style == EdgeStyle::all ? std::nullopt : std::optional(crease_angle())};
}

void FieldModeler::draw_wires(Recipe& recipe) const {
    const Outline own = outline();
    // Beside faces, lone points are mostly sets of nodes, which should not stand out.
    const bool is_thin =
        (own.dimensions & faces) != 0 || (own.dimensions == 2 && (first_summary().dimensions & faces) != 0);
    const double share = is_thin ? 0.003 : 0.009;
    recipe.operations.emplace_back(
        WiresOp{radius().value_or(share * (own.bounds.radius() > 0 ? own.bounds.radius() : 50))});
}

void FieldModeler::dress(Instance& instance, bool actor_has_color) const {
    const bool has_faces = (outline().dimensions & faces) != 0;
    if (has_faces && !surface()) {
        // With no faces behind them, edges are coloured by data only if this modeler has its own `color_by`.
        instance.material.color = actor_has_color ? instance.material.color : edge_color();
        paint(instance, placed(), true);
        return instance.geometry.operations.push_back(
            edge_operation(edges() == EdgeStyle::all ? EdgeStyle::all : EdgeStyle::feature));
    }
    paint(instance, placed(), actor_has_color);
    if (!has_faces) return draw_wires(instance.geometry);
    instance.geometry.operations.insert(instance.geometry.operations.end(),
                                        {SkinOp(), SmoothOp{crease_angle()}});
}

std::vector<Instance> FieldModeler::trimmings(const Instance& main, bool actor_has_color) const {
    constexpr double ghost_opacity = 0.14;
    const unsigned dimensions = outline().dimensions;
    std::vector<Instance> more;
    const auto add = [&](Recipe recipe, const Material& material, const std::vector<Operation>& drawing) {
        // With the same fields wanted, a step is read once for all.
        recipe.run()->preparation = main.geometry.run()->preparation;
        recipe.operations.insert(recipe.operations.end(), drawing.begin(), drawing.end());
        more.push_back({.transform = main.transform, .geometry = std::move(recipe), .material = material});
    };
    const bool has_faces = (dimensions & faces) != 0;
    if (has_faces && (dimensions & wires) != 0 && surface()) {
        Instance& lines = more.emplace_back(
            Instance{.transform = main.transform, .material = {main.material.color, main.material.opacity}});
        paint(lines, placed(), actor_has_color);
        draw_wires(lines.geometry);
    }
    if (has_faces && edges() != EdgeStyle::none && surface())
        add(placed(), {edge_color()}, {edge_operation(edges())});
    if (!ghost()) return more;
    const Recipe at_rest = unwarped();
    if (has_faces) {
        // Drawn a little inside, or it would speckle the mesh wherever that has not moved.
        if (dimensions >= 8)
            add(at_rest, {Color{Vec3(0.6)}, ghost_opacity},
                {QuantityOp{compile_quantity("1", {}).quantity}, WarpOp{-0.003 * outline().bounds.radius()},
                 SkinOp(), SmoothOp{crease_angle()}});
        add(at_rest, {Color{Vec3(0.55)}}, {edge_operation(EdgeStyle::feature)});
    } else {
        add(at_rest, {Color{Vec3(0.6)}, 2 * ghost_opacity}, {});
        draw_wires(more.back().geometry);
    }
    return more;
}

Bounds FieldModeler::widened_by_warp(const Bounds& bounds) const {
    const std::optional<Word>& by = warp_by();
    if (!by) return bounds;
    const FieldInfo warp = measured(*by, false);
    if (warp.range.empty()) return bounds;
    const double largest = std::max(-warp.range.low, warp.range.high);
    if (const std::optional<double> share = warp_share(); share && known_times().size() > 1)
        return bounds.grown(std::abs(*share) * 2 * outline().bounds.radius());
    const double scale = drawn_warp_scale();
    if (warp.components.size() == 1) {
        // A flat mesh moves only across itself.
        const glm::bvec3 is_flat = glm::equal(bounds.low, bounds.high);
        const Vec3 shift = (glm::any(is_flat) ? Vec3(is_flat) : Vec3(1)) * (std::abs(scale) * largest);
        return bounds.empty() ? bounds : Bounds{bounds.low - shift, bounds.high + shift};
    }

    const bool swings = will_swing || phase.is_set() || phase.is_bound();
    Bounds widened = bounds;
    for (int axis = 0; axis < std::min(static_cast<int>(warp.components.size()), 3); ++axis) {
        const double low =
            std::min({warp.components[axis].low * scale, warp.components[axis].high * scale, 0.0});
        const double high =
            std::max({warp.components[axis].low * scale, warp.components[axis].high * scale, 0.0});
        widened.low[axis] += swings ? std::min(low, -high) : low;
        widened.high[axis] += swings ? std::max(high, -low) : high;
    }
    return widened;
}

Bounds FieldModeler::widened_by_earlier_warps(Bounds bounds) const {
    for (const FieldModeler* link : links()) bounds = link != this ? link->widened_by_warp(bounds) : bounds;
    return bounds;
}

Bounds FieldModeler::early_reach() const {
    return framed_steps().first == data().first_full_step() ? outline().bounds : Bounds();
}

Bounds FieldModeler::reach() const {
    constexpr std::size_t most_steps = 24;
    note_if_framed_by_start();
    const auto [first, last] = framed_steps();
    // A survey that the colours or the warp need anyway has the bounds too.
    const std::optional<Word>& colored_by = inherited(&DataModeler::color_by);
    const std::optional<Word>& surveyed =
        origin().warp_by() ? origin().warp_by()
                           : (inherited(&DataModeler::color_range) ? warp_by() : colored_by);
    const bool is_whole_run = first == 0 && last + 1 == known_times().size();
    const bool can_share =
        is_whole_run && surveyed &&
        first_summary().find_field(surveyed->text.substr(0, surveyed->text.find('.'))) != nullptr;
    Bounds bounds = (can_share ? survey_of_source(*surveyed, &surveyed == &colored_by)
                               : store().survey(living(), first, last, most_steps))
                        ->total.bounds;
    for (const FieldModeler* link : links()) bounds = link->widened_by_warp(link->reach_from(bounds));
    return bounds;
}

}  // namespace oscar
