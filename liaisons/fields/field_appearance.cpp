#include "base/round_numbers.hpp"
#include "geometry/cuts/drawing.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/store/kind_operations.hpp"
#include "geometry/store/operations.hpp"
#include "liaisons/common/dot_size.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {
namespace {

constexpr unsigned point_dimension = 0b0001;
constexpr unsigned line_and_point_dimensions = 0b0011;
constexpr unsigned face_dimensions = 0b1100;

}  // namespace

void FieldModeler::set_colored_geometry(Instance& instance, Recipe recipe, bool actor_has_color) const {
    instance.geometry = std::move(recipe);
    if (const std::optional<LocatedText>& field =
            actor_has_color ? color_by() : inherited(&DataModeler::color_by))
        add_colors(instance, *field);
}

bool FieldModeler::root_is_lattice() const {
    const std::size_t step = data().first_nonempty_step();
    return store().survey(recipe_without_deleted(), step, step)->is_lattice;
}

std::string FieldModeler::averaging_note(const LocatedText& quantity) const {
    const classes::CompiledQuantity compiled = compile(quantity);
    const std::vector<std::string> used = compiled.field_names();
    const bool on_cells = compiled.info.on_cells;
    if (compiled.info.is_discrete()) return "";
    if (on_cells && !std::ranges::any_of(field_chain(), &FieldModeler::averages_cell_values)) return "";
    const std::string format = data().format_name();
    const auto is_on_cells = [&](const FieldInfo& field) {
        return field.on_cells && std::ranges::count(used, field.name) > 0;
    };
    const bool is_averaged_here =
        on_cells || format.starts_with("OpenFOAM") || quantity.text.find("averaged") != std::string::npos;
    if (is_averaged_here && std::ranges::any_of(scope(false).field_infos, is_on_cells))
        return "cell values averaged";
    const auto is_element_result = [](const std::string& name) {
        return name.find("STR") != std::string::npos || name == "PE" || name == "FLUX";
    };
    return format.find("CalculiX") != std::string::npos && std::ranges::any_of(used, is_element_result)
               ? "averaged at nodes"
               : "";
}

std::optional<classes::ColorKey> FieldModeler::color_key(bool actor_has_color) const {
    std::optional<classes::ColorKey> key = DataModeler::color_key(actor_has_color);
    const std::optional<LocatedText>& quantity = inherited(&DataModeler::color_by);
    if (!key || !quantity) return std::nullopt;
    key->title = quantity->text;
    if (key->title.ends_with(".mises"))
        key->title = "von Mises " + key->title.substr(0, key->title.rfind('.'));
    key->unit = unit_of(*quantity);
    if (std::string how = averaging_note(*quantity); !how.empty()) key->notes.push_back(std::move(how));
    for (const FieldModeler* link : field_chain()) {
        if (link->warp_by() && link->drawn_warp_scale() != 1)
            key->notes.push_back("deformation × " + typeset_number(link->drawn_warp_scale(), 3));
    }
    return key;
}

Operation FieldModeler::edge_operation(EdgeStyle style) const {
    const double default_radius =
        mesh_summary().bounds.radius() * (style == EdgeStyle::all ? 0.0016 : 0.0028);
    return geometry::EdgesOp{
        .radius = edge_radius().value_or(default_radius),
        .min_degrees = style == EdgeStyle::all ? std::nullopt : std::optional(crease_angle())};
}

double FieldModeler::edge_pixel_width(EdgeStyle style) const {
    return edge_radius() ? 0 : edge_width().value_or(style == EdgeStyle::all ? 1.1 : 1.7);
}

double FieldModeler::wire_pixel_width() const {
    if (radius()) return 0;
    if ((mesh_summary().dimensions & line_and_point_dimensions) != point_dimension)
        return line_width().value_or(0);
    const Summary& read = first_summary();
    return dot_size().value_or(read.dimensions == point_dimension ? default_dot_size(read.points) : 0);
}

void FieldModeler::add_lines_and_points(Instance& instance, double thickness) const {
    const MeshSummary own = mesh_summary();
    // Beside faces, lone points are mostly sets of nodes, which should not stand out.
    const bool is_thin = (own.dimensions & face_dimensions) != 0 ||
                         (own.dimensions == 2 && (first_summary().dimensions & face_dimensions) != 0);
    const double fraction = is_thin ? 0.003 : 0.009;
    instance.material.pixel_width = thickness * wire_pixel_width();
    instance.geometry.operations.emplace_back(geometry::WiresOp{
        thickness * radius().value_or(fraction * (own.bounds.radius() > 0 ? own.bounds.radius() : 50))});
}

void FieldModeler::fill_instance(Instance& instance, bool actor_has_color) const {
    const bool has_faces = (mesh_summary().dimensions & face_dimensions) != 0;
    if (has_faces && !surface()) {
        // With no faces behind them, edges are coloured by data only if this modeler has its own `color_by`.
        instance.material.color = actor_has_color ? instance.material.color : edge_color();
        set_colored_geometry(instance, base_recipe(), true);
        const EdgeStyle style = edges() == EdgeStyle::all ? EdgeStyle::all : EdgeStyle::feature;
        instance.material.pixel_width = edge_pixel_width(style);
        return instance.geometry.operations.push_back(edge_operation(style));
    }
    set_colored_geometry(instance, base_recipe(), actor_has_color);
    if (!has_faces) return add_lines_and_points(instance, 1);
    instance.geometry.operations.insert(instance.geometry.operations.end(),
                                        {geometry::SkinOp(), geometry::SmoothOp{crease_angle()}});
    if (instance.material.color_map) instance.geometry.operations.emplace_back(geometry::FlatValuesOp());
}

std::vector<Instance> FieldModeler::extra_instances(const Instance& main, bool actor_has_color) const {
    const unsigned dimensions = mesh_summary().dimensions;
    std::vector<Instance> more;
    const auto add = [&](Recipe recipe, const Material& material, const std::vector<Operation>& drawing) {
        // With the same fields wanted, a step is read once for all.
        recipe.run()->preparation = main.geometry.run()->preparation;
        recipe.operations.insert(recipe.operations.end(), drawing.begin(), drawing.end());
        more.push_back({.transform = main.transform, .geometry = std::move(recipe), .material = material});
    };
    const bool has_faces = (dimensions & face_dimensions) != 0;
    if (has_faces && (dimensions & line_and_point_dimensions) != 0 && surface()) {
        Instance& lines = more.emplace_back(
            Instance{.transform = main.transform, .material = {main.material.color, main.material.opacity}});
        set_colored_geometry(lines, base_recipe(), actor_has_color);
        add_lines_and_points(lines, 1);
    }
    if (has_faces && edges() != EdgeStyle::none && surface())
        add(base_recipe(), {.color = edge_color(), .pixel_width = edge_pixel_width(edges())},
            {edge_operation(edges())});
    if (has_faces && edges() == EdgeStyle::all && surface() && !edge_radius()) {
        // Crowded edges fade, and the shape's own must not go with them.
        add(base_recipe(), {.color = edge_color(), .pixel_width = edge_pixel_width(edges())},
            {edge_operation(EdgeStyle::feature)});
    }
    if (!ghost()) return more;
    // It is only lines, since a faint surface would tint the colours behind it.
    const Recipe at_rest = recipe_without_warps();
    const Color grey{Vec3(0.55)};
    if (has_faces) {
        const Operation sharp_edges = edge_operation(EdgeStyle::feature);
        const double width = edge_pixel_width(EdgeStyle::feature);
        add(at_rest, {.color = grey, .pixel_width = width}, {sharp_edges});
        add(at_rest, {.color = grey, .pixel_width = width / 2},
            {geometry::SectionsOp{sharp_edges.as<geometry::EdgesOp>()->radius / 2, crease_angle()}});
    } else {
        add(at_rest, {grey}, {});
        add_lines_and_points(more.back(), 0.35);
    }
    return more;
}

Bounds FieldModeler::widened_by_warp(const Bounds& bounds) const {
    const std::optional<LocatedText>& by = warp_by();
    if (!by) return bounds;
    const FieldInfo warp = measure_quantity(*by, false);
    if (warp.range.empty()) return bounds;
    const double largest = std::max(-warp.range.low, warp.range.high);
    if (const std::optional<double> fraction = warp_share(); fraction && known_times().size() > 1)
        return bounds.grown(std::abs(*fraction) * 2 * mesh_summary().bounds.radius());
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
    for (const FieldModeler* link : field_chain())
        bounds = link != this ? link->widened_by_warp(bounds) : bounds;
    return bounds;
}

Bounds FieldModeler::first_step_bounds() const {
    return framed_steps().first == data().first_nonempty_step() ? mesh_summary().bounds : Bounds();
}

Bounds FieldModeler::scene_bounds() const {
    constexpr std::size_t max_steps = 24;
    note_if_framed_by_first_step();
    const auto [first, last] = framed_steps();
    // A survey that the colours or the warp need anyway has the bounds too.
    const std::optional<LocatedText>& colored_by = inherited(&DataModeler::color_by);
    const std::optional<LocatedText>& surveyed =
        root_field().warp_by() ? root_field().warp_by()
                               : (inherited(&DataModeler::color_range) ? warp_by() : colored_by);
    const bool is_whole_run = first == 0 && last + 1 == known_times().size();
    const bool can_reuse_survey =
        is_whole_run && surveyed &&
        first_summary().find_field(surveyed->text.substr(0, surveyed->text.find('.'))) != nullptr &&
        (&surveyed != &colored_by || !recipe_for_range(*surveyed));
    Bounds bounds = (can_reuse_survey ? survey_of_source(*surveyed, &surveyed == &colored_by)
                                      : store().survey(recipe_without_deleted(), first, last, max_steps))
                        ->total.bounds;
    for (const FieldModeler* link : field_chain())
        bounds = link->widened_by_warp(link->output_bounds(bounds));
    return bounds;
}

}  // namespace oscar::liaisons
