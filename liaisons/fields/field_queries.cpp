#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/numbers.hpp"
#include "classes/cast/actor.hpp"
#include "classes/shapes/modeler_users.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "formats/fields/field_files.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/tracing/probe.hpp"
#include "liaisons/fields/field.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::liaisons {
namespace {

struct Extremum {
    double value;
    Vec3 position;  ///< For a cell, the mean of its corners.
};

/// Removes the spurious digits that a float gains when it is widened to a double.
double in_file_precision(double number, bool is_wide) {
    return is_wide ? number : shortest_decimal(static_cast<float>(number));
}

/// The extremum of the first field. `sign` is 1 for the maximum, and -1 for the minimum.
std::optional<Extremum> extreme_in(const CellMesh& geometry, int sign) {
    if (geometry.fields.empty()) return std::nullopt;
    const Field field = scalars_of(geometry.fields[0]);
    const FieldValues numbers(field);
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < field.values.size(); ++i) {
        if (std::isfinite(numbers[i]) &&
            (!best || (sign > 0 ? numbers[i] > numbers[*best] : numbers[i] < numbers[*best])))
            best = i;
    }
    if (!best) return std::nullopt;
    std::array<MeshIndex, 8> corner_buffer{static_cast<MeshIndex>(*best)};
    const std::span<const MeshIndex> points = field.info.on_cells
                                                  ? geometry.cells->corners_of(*best, corner_buffer)
                                                  : std::span(corner_buffer).first(1);
    Vec3 sum(0);
    for (const MeshIndex point : points) sum += Vec3(geometry.point_at(point));
    return Extremum{in_file_precision(numbers[*best], numbers.is_wide()),
                    geometry.origin + sum / static_cast<double>(points.size())};
}

struct ExtremumCache {
    std::map<std::pair<Digest, int>, std::optional<Extremum>> by_recipe_and_sign;
};

/// Caches its results, since a binding asks again whenever an input changes, and by then the mesh may have
/// left the store.
std::optional<Extremum> extreme_of(const FieldModeler& field, const Recipe& recipe, int sign) {
    constexpr std::size_t max_cached = 256;
    auto& known = field.director().class_state<ExtremumCache>().by_recipe_and_sign;
    geometry::GeometryStore& store = field.director().service<geometry::GeometryStore>();
    const std::pair key(store.key(recipe), sign);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    if (known.size() >= max_cached) known.clear();
    const std::optional<Extremum> extreme = extreme_in(store.build(recipe)->as<CellMesh>(), sign);
    return known[key] = extreme;
}

template <int Sign>
std::optional<double> extreme_now(const FieldModeler& field, const LocatedText& quantity) {
    const auto found = extreme_of(field, field.recipe_of(quantity, true), Sign);
    return found ? std::optional(found->value) : std::nullopt;
}

template <int Sign>
std::optional<Vec3> position_now(const FieldModeler& field, const LocatedText& quantity) {
    const auto found = extreme_of(field, field.recipe_of(quantity, true), Sign);
    return found ? std::optional(found->position) : std::nullopt;
}

/// The first step that reaches the run's extremum, and the value.
std::pair<std::size_t, double> extreme_of_run(const FieldModeler& field, const LocatedText& quantity,
                                              int sign) {
    const auto survey = field.survey_of(quantity);
    const std::vector<Range>& ranges = survey->ranges;
    const auto best = std::max_element(ranges.begin(), ranges.end(), [&](const Range& a, const Range& b) {
        return sign > 0 ? a.high < b.high : a.low > b.low;
    });
    if (best->empty())
        throw Error(fmt::format("\"{}\" has no value at any step of {}", quantity.text, field.description()));
    const double value = sign > 0 ? best->high : best->low;
    return {best - ranges.begin(), in_file_precision(value, static_cast<float>(value) != value)};
}

template <int Sign>
double value_in_run(const FieldModeler& field, const LocatedText& quantity) {
    return extreme_of_run(field, quantity, Sign).second;
}

template <int Sign>
double time_in_run(const FieldModeler& field, const LocatedText& quantity) {
    const std::size_t step = extreme_of_run(field, quantity, Sign).first;
    return field.known_times()[step];
}

template <int Sign>
std::optional<Vec3> position_in_run(const FieldModeler& field, const LocatedText& quantity) {
    const std::size_t step = extreme_of_run(field, quantity, Sign).first;
    const auto found = extreme_of(field, field.recipe_at(quantity, step), Sign);
    return found ? std::optional(found->position) : std::nullopt;
}

Value as_value(const FieldModeler& field, const std::vector<double>& numbers, const Field& source) {
    std::vector<Value> items(numbers.size());
    std::transform(numbers.begin(), numbers.end(), items.begin(),
                   [&](double number) { return in_file_precision(number, wide_values(source) != nullptr); });
    return items.size() > 1 ? Value(field.director().heap.list(std::move(items))) : items.at(0);
}

Value probe(const FieldModeler& field, const LocatedText& quantity, const Vec3& position) {
    const auto mesh = field.mesh_with(quantity, false);
    const std::vector<double> found = geometry::probe_first_field(*mesh, position);
    return found.empty() ? Value() : as_value(field, found, mesh->fields.at(0));
}

std::size_t node_index(const FieldModeler& field, const CellMesh& geometry, double id) {
    const double index = !geometry.ids.empty()
                             ? static_cast<double>(std::find(geometry.ids.begin(), geometry.ids.end(), id) -
                                                   geometry.ids.begin())
                             : id;
    if (index >= 0 && index < static_cast<double>(geometry.point_count()) && index == std::floor(index))
        return static_cast<std::size_t>(index);
    throw Error(fmt::format("{} has no node {}", field.description(), format_number(id)));
}

Vec3 point(const FieldModeler& field, double id) {
    const auto mesh = field.mesh();
    const Vec3f found = mesh->point_at(node_index(field, *mesh, id));
    return mesh->origin +
           Vec3(shortest_decimal(found.x), shortest_decimal(found.y), shortest_decimal(found.z));
}

Value value_of(const FieldModeler& field, const LocatedText& quantity, double id) {
    const auto mesh = field.mesh_with(quantity, false);
    const std::size_t node = node_index(field, *mesh, id);
    const Field all = geometry::on_points(*mesh, mesh->fields.at(0));
    std::vector<double> item(all.width());
    for (std::size_t c = 0; c < item.size(); ++c) item[c] = FieldValues(all)[node * item.size() + c];
    return as_value(field, item, all);
}

int point_count(const FieldModeler& field) {
    return static_cast<int>(field.mesh()->point_count());
}

double area(const FieldModeler& field) {
    const GeometryPtr built = field.skin();
    const auto* skin = built->get_if<TriangleMesh>();
    if (skin == nullptr) return 0;  // operations pass over an empty mesh
    double sum = 0;
    for (const Triangle& corners : skin->triangles) {
        const Vec3 first = skin->points[corners[0]];
        sum += glm::length(glm::cross(Vec3(skin->points[corners[1]]) - first,
                                      Vec3(skin->points[corners[2]]) - first)) /
               2;
    }
    return shortest_decimal(static_cast<float>(sum));
}

int cell_count(const FieldModeler& field) {
    return static_cast<int>(field.mesh()->cells->cell_count());
}

}  // namespace

void declare_field(Director& director) {
    using F = FieldModeler;
    const SlotOptions length{.limits = Limits{0, max_geometry_size}};
    const SlotOptions pixels{"pixels", Limits{0.1, 100}};
    ClassBuilder<F>(director, "DATA_MODELER",
                    "A mesh and its fields over time: VTK, Exodus, EnSight, OpenFOAM, XDMF or CalculiX. A "
                    "quantity is a field's name, a part "
                    "such as \"STRESS.mises\", or a formula.")
        .slot("alive_by", &F::alive_by,
              "A quantity that is 0 for deleted elements. Unless set, a field such as STATUS.")
        .slot("warp_by", &F::warp_by,
              "A vector that moves its points, or a number that moves them along their normals.")
        .slot("warp_scale", &F::warp_scale, &F::drawn_warp_scale, &F::set_warp_scale,
              "How much the warp is exaggerated.")
        .slot("warp_share", &F::warp_share,
              "In place of that, for modes: each step's largest shift, as a share of the mesh's diagonal.")
        .slot("phase", &F::phase, "The warp is multiplied by its sine. A SWING turns it.", {"degrees"})
        .slot("ghost", &F::ghost, "Whether the shape with no warp is shown too, in outline.")
        .slot("surface", &F::surface, "With false, only its edges are drawn.")
        .slot("edges", &F::edges, "Which are drawn: sharp ones and borders, or those of all its elements.")
        .slot("edge_color", &F::edge_color, "Their colour.", {.blend = Blend::color})
        .slot("edge_width", &F::edge_width,
              "Their width in a picture 720 high. With nil, 1.1 for all edges and 1.7 for sharp ones.",
              pixels)
        .slot("edge_radius", &F::edge_radius, "Makes them tubes of this radius instead.", length)
        .slot("line_width", &F::line_width,
              "Draws its lines this wide in a picture 720 high, and not as tubes.", pixels)
        .slot("dot_size", &F::dot_size,
              "Draws its lone points as dots this wide in a picture 720 high. With nil, a file of nothing "
              "but points gets dots to suit their number.",
              pixels)
        .slot("radius", &F::radius,
              "Of its lines and lone points, as tubes and spheres. With nil, to suit the mesh's size.",
              length)
        .slot("crease_angle", &F::crease_angle,
              "Faces that meet at less than this are shaded as one smooth surface.",
              {"degrees", Limits{0, 180}})
        .method("parts?", &F::part_names, "The names of its blocks, patches or materials, if it has several.")
        .method("point_count?", &point_count, "How many points it has at `time`.")
        .method("cell_count?", &cell_count, "How many cells it has at `time`.")
        .method("area?", &area, "Of its surfaces, and the outside of its solids, as they are drawn.")
        .method("maximum: quantity", &extreme_now<1>,
                "Its greatest value at `time`; of a vector, by magnitude.")
        .method("minimum: quantity", &extreme_now<-1>, "Its least value at `time`.")
        .method("place_of_maximum: quantity", &position_now<1>, "Where that is drawn.")
        .method("place_of_minimum: quantity", &position_now<-1>, "Where that is drawn.")
        .method("peak: quantity", &value_in_run<1>, "Its greatest value in the whole run.")
        .method("time_of_peak: quantity", &time_in_run<1>, "When that is first reached.")
        .method("place_of_peak: quantity", &position_in_run<1>, "Where, before its warp.")
        .method("lowest: quantity", &value_in_run<-1>, "Its least value in the whole run.")
        .method("time_of_lowest: quantity", &time_in_run<-1>, "When that is first reached.")
        .method("place_of_lowest: quantity", &position_in_run<-1>, "Where, before its warp.")
        .method("probe: (quantity, place)", &probe,
                "Its value at a place of the mesh before its warp; nil outside.")
        .method("point: id", &point, "Where a node is drawn. Without ids in the file, they count from 0.")
        .method("value_of: (quantity, id)", &value_of, "Its value at a node.")
        .method("factor: (field, factor)", &F::set_factor,
                "Multiplies a field's numbers where they are shown, compared or asked for.")
        .recorded()
        .method("unit: (quantity, unit)", &F::set_unit, "Gives it a unit.")
        .recorded()
        .method("unit_of: quantity", &F::unit_of, "That unit, which the parts of a field share.");
    const auto is_more_than_a_source = [](F& one) {
        return !classes::actors_using(one.director(), one).empty() ||
               std::ranges::none_of(one.director().kept<F>(),
                                    [&](const F* other) { return other->source().get() == &one; });
    };
    const auto when_drawn = [](bool (*acts)(F&)) {
        return [acts](F& one) {
            return std::ranges::any_of(classes::actors_using(one.director(), one), &classes::Actor::is_shown)
                       ? std::optional(acts(one))
                       : std::nullopt;
        };
    };
    IdleRules<F>(director)
        .only_with({"warp_scale", "warp_share", "phase"}, {"warp_by"})
        .only_if(
            {"alive_by"}, [](F& one) { return one.source().get() == nullptr; },
            "only the one that has the file decides that")
        .only_if({"ghost", "surface", "edges", "edge_color", "edge_radius", "edge_width", "radius",
                  "line_width", "dot_size", "crease_angle"},
                 is_more_than_a_source, "no actor shows it, and those that are `of=` it have their own")
        .only_if({"surface", "edges", "edge_color", "edge_radius", "edge_width", "crease_angle"},
                 when_drawn([](F& one) { return one.mesh_summary().dimensions >= 4; }), "it has no faces",
                 "`radius=` is that of its lines and points")
        .only_if({"radius"}, when_drawn([](F& one) { return one.mesh_summary().dimensions % 4 != 0; }),
                 "it has no lines or lone points", "`edge_radius=` is that of its edges")
        .only_if({"line_width"}, when_drawn([](F& one) { return one.mesh_summary().dimensions % 4 > 1; }),
                 "it has no lines", "`edge_width=` is that of its edges")
        .only_if({"dot_size"}, when_drawn([](F& one) { return one.mesh_summary().dimensions % 4 == 1; }),
                 "it has no lone points, or has lines too",
                 "among lines, points are as wide as `line_width=`")
        .only_if(
            {"line_width", "dot_size"}, [](F& one) { return !one.radius(); },
            "its `radius=` takes the place of that")
        .only_if(
            {"edge_width"}, [](F& one) { return !one.edge_radius(); },
            "its `edge_radius=` takes the place of that")
        .only_if(
            {"edge_color"}, [](F& one) { return one.edges() != EdgeStyle::none || !one.surface(); },
            "it has no `edges=`")
        .only_if(
            {"edge_radius", "edge_width"},
            [](F& one) { return one.edges() != EdgeStyle::none || !one.surface() || one.ghost(); },
            "it has no `edges=`");
}

}  // namespace oscar::liaisons
