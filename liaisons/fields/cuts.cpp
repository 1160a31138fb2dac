#include <fmt/core.h>
#include <fnmatch.h>

#include <bit>

#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "liaisons/fields/plane_cut.hpp"

namespace oscar::liaisons {
namespace {

/// The dimension bit of a slice or isosurface: one below the highest bit of `dimensions`.
unsigned one_dimension_less(unsigned dimensions) {
    return std::bit_floor(dimensions) >> 1U;
}

LocatedText field_in(const FieldModeler& operation, const std::optional<LocatedText>& field) {
    if (!field)
        throw Error(operation.description() + " has no `field=`")
            .at(operation.made_at())
            .hint("its fields are " + joined(operation.field_names()));
    return *field;
}

class Warp final : public FieldModeler {
public:
    static constexpr const char* class_name = "WARP";
};

class Parts final : public FieldModeler {
public:
    static constexpr const char* class_name = "PARTS";

    Slot<std::vector<LocatedText>> names;
    Slot<std::vector<LocatedText>> without;

private:
    std::vector<std::string> matching(const std::vector<LocatedText>& patterns) const {
        const std::vector<std::string> all = part_names();
        std::vector<std::string> found;
        for (const LocatedText& pattern : patterns) {
            const auto matches = [&](const std::string& name) {
                return name == pattern.text || fnmatch(pattern.text.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
            };
            std::copy_if(all.begin(), all.end(), std::back_inserter(found), matches);
            if (std::any_of(all.begin(), all.end(), matches)) continue;
            throw Error(fmt::format("`{}` has no part \"{}\"", file_name(), pattern.text))
                .at(pattern.span)
                .hint(did_you_mean(pattern.text, all))
                .hint(all.empty() ? "it is all one part" : "its parts are " + joined(all));
        }
        return found;
    }

    void add_operation(Recipe& recipe) const override {
        std::vector<std::string> chosen = names().empty() ? part_names() : matching(names());
        for (const std::string& name : matching(without())) std::erase(chosen, name);
        for (const std::string& name : chosen) add_wanted_field(recipe, formats::part_request(name));
        recipe.operations.emplace_back(geometry::PartsOp{std::move(chosen)});
    }

    void update_summary(MeshSummary& mesh_summary) const override {
        const std::size_t step = data().first_nonempty_step();
        const Summary first = store().survey(recipe_without_warps(), step, step)->total;
        if (first.points > 0) mesh_summary = {first.bounds, first.dimensions};
    }

    bool keeps_cells() const override {
        return std::bit_floor(mesh_summary().dimensions) == std::bit_floor(input_summary().dimensions);
    }

    Bounds output_bounds(const Bounds& /*before*/) const override {
        constexpr std::size_t max_steps = 8;
        const auto [first, last] = framed_steps();
        return widened_by_earlier_warps(
            store().survey(recipe_without_warps(), first, last, max_steps)->total.bounds);
    }
};

class Slice final : public PlaneCut {
public:
    static constexpr const char* class_name = "SLICE";

private:
    void add_operation(Recipe& recipe) const override {
        recipe.operations.emplace_back(geometry::SliceOp{point_on_plane(), normal().unit});
    }
    bool keeps_cells() const override { return input_summary().dimensions >= 8; }
    Vec3 slice_normal() const override { return normal().unit; }
    void update_summary(MeshSummary& mesh_summary) const override {
        mesh_summary.dimensions = one_dimension_less(mesh_summary.dimensions);
    }
};

class Isosurface final : public FieldModeler {
public:
    static constexpr const char* class_name = "ISOSURFACE";

    Slot<std::optional<LocatedText>> field;
    Slot<std::optional<double>> value;
    Slot<std::vector<double>> values;

private:
    bool averages_cell_values() const override {
        return root_is_lattice() || (field() && field_named(*field(), false).on_cells);
    }
    bool keeps_cells() const override { return false; }
    bool levels_out(const LocatedText& quantity) const override {
        return field() && field()->text == quantity.text && values().size() + (value() ? 1 : 0) <= 1;
    }
    void add_operation(Recipe& recipe) const override {
        const LocatedText quantity = field_in(*this, field());
        std::vector<double> levels = values();
        if (const std::optional<double> one = value()) levels.push_back(*one);
        if (levels.empty()) {
            const Range range = range_of(quantity, "value");
            levels.push_back(range.empty() ? 0 : (range.low + range.high) / 2);
        }
        add_quantity(recipe, quantity, true);
        recipe.operations.emplace_back(geometry::IsosurfaceOp{std::move(levels)});
    }
    void update_summary(MeshSummary& mesh_summary) const override {
        mesh_summary.dimensions = one_dimension_less(mesh_summary.dimensions);
    }
};

class Threshold final : public FieldModeler {
public:
    static constexpr const char* class_name = "THRESHOLD";

    Slot<std::optional<LocatedText>> field;
    Slot<std::optional<double>> above;
    Slot<std::optional<double>> below;
    Slot<bool> invert;

private:
    void add_operation(Recipe& recipe) const override {
        add_quantity(recipe, field_in(*this, field()), true);
        // With no limits, the quantity is a condition.
        const double low = above().value_or(below() ? -infinity : 0.5);
        recipe.operations.emplace_back(
            geometry::ThresholdOp{.limits = {low, below().value_or(infinity)}, .keeps_inside = !invert()});
    }
};

class Mirror final : public FieldModeler {
public:
    static constexpr const char* class_name = "MIRROR";

    Slot<classes::Direction> normal{classes::Direction{{1, 0, 0}}};
    Slot<std::optional<double>> at;
    Slot<std::vector<LocatedText>> pseudo;
    Slot<std::vector<LocatedText>> proper;
    Slot<std::vector<LocatedText>> unchanged;

private:
    bool is_across_axis() const { return glm::any(glm::equal(glm::abs(normal().unit), Vec3(1))); }

    geometry::Reflection plane() const {
        // Across an axis, `at` is a coordinate.
        const Vec3 unit = is_across_axis() ? glm::abs(normal().unit) : normal().unit;
        if (const std::optional<double> stated = at()) return {unit, *stated};
        // A half model mostly ends at 0, whichever side it lies on.
        const Bounds box = input_summary().bounds;
        const Range span =
            is_across_axis() ? Range{glm::dot(unit, box.low), glm::dot(unit, box.high)} : input_span(unit);
        if (!(span.low <= span.high)) return {unit, 0};
        return {unit, std::abs(span.high) < std::abs(span.low) ? span.high : span.low};
    }

    void state_parities(geometry::Reflection& mirror) const {
        using geometry::Parity;
        for (const auto& [slot, parity] : {std::pair(&pseudo, Parity::pseudo),
                                           {&proper, Parity::proper},
                                           {&unchanged, Parity::unchanged}}) {
            for (const LocatedText& name : (*slot)()) {
                if (std::ranges::count(field_names(), name.text) == 0) throw no_such_field(name);
                mirror.set_parity(name.text, parity);
            }
        }
    }

    void add_operation(Recipe& recipe) const override {
        geometry::Reflection mirror = plane();
        const FieldModeler* gradient = find_parities(mirror, [&](auto& guessed) { state_parities(guessed); });
        // An oblique mirror mixes the components of a family.
        for (const geometry::FieldParity& field : mirror.parities) {
            if (!field.axes.empty() && !is_across_axis()) add_wanted_field(recipe, field.name);
        }
        recipe.operations.emplace_back(geometry::MirrorOp{std::move(mirror)});
        if (gradient != nullptr) differentiate_again(*gradient, recipe);
    }
    bool keeps_cells() const override { return false; }
    void update_summary(MeshSummary& mesh_summary) const override {
        mesh_summary.bounds = output_bounds(mesh_summary.bounds);
    }
    Bounds output_bounds(const Bounds& before) const override {
        const geometry::Reflection mirror = plane();
        Bounds both = before;
        for (const Vec3& corner : before.corners())
            both.add(corner - 2 * (glm::dot(corner, mirror.normal) - mirror.position) * mirror.normal);
        return both;
    }
};

}  // namespace

void declare_cuts(Director& director) {
    const ClassBuilder<Warp> warp(
        director, "FIELD",
        "Only the warp that any FIELD can have, so that the mesh it is `of=` stays at rest.");
    ClassBuilder<Parts>(director, "FIELD",
                        "Some of a mesh's blocks, patches or materials. `parts?` lists them.")
        .slot("names", &Parts::names, "Those that it keeps, with `*` for any text. Unless set, all.")
        .slot("without", &Parts::without, "Those that it leaves out.");
    ClassBuilder<PlaneCut>(director, "FIELD", "What SLICE and CUTAWAY share: a plane.")
        .slot("origin", &PlaneCut::chosen_origin, &PlaneCut::drawn_origin, &PlaneCut::set_origin,
              "A point on it. Unless set, the middle of what it cuts.")
        .slot("normal", &PlaneCut::normal, "The direction that it faces.")
        .slot("offset", &PlaneCut::offset, "How far it is moved along its normal.");
    const ClassBuilder<Slice> slice(director, "PLANE_CUT", "Where a plane goes through a mesh.");
    ClassBuilder<Isosurface>(director, "FIELD",
                             "Where a quantity has a value: a surface in a solid, or lines on a surface.")
        .slot("field", &Isosurface::field, "The quantity.")
        .slot("value", &Isosurface::value,
              "With nil and no `values`, the middle of its range in the whole run.")
        .slot("values", &Isosurface::values, "Several.");
    ClassBuilder<Threshold>(
        director, "FIELD",
        "The whole elements in which a quantity lies between limits, at all of their points.")
        .slot("field", &Threshold::field, "The quantity. With no limits, a condition such as \"T > 300\".")
        .slot("above", &Threshold::above, "The least value that is kept.")
        .slot("below", &Threshold::below, "The greatest.")
        .slot("invert", &Threshold::invert, "Whether it keeps the other elements instead.");
    ClassBuilder<Mirror>(director, "FIELD",
                         "A mesh with its reflection. Vectors and tensors are reflected too.")
        .slot("normal", &Mirror::normal, "The direction across the mirror.")
        .slot("at", &Mirror::at,
              "Where the mirror is along that. With nil, at the side of the mesh that is nearer to 0.")
        .slot(
            "pseudo", &Mirror::pseudo,
            "Fields that change sign once more, as vorticity and helicity do, whatever their names suggest.")
        .slot("proper", &Mirror::proper,
              "Fields that turn as a velocity or a stress does, whatever their names suggest.")
        .slot("unchanged", &Mirror::unchanged, "Fields whose components are the same in both halves.");
}

}  // namespace oscar::liaisons
