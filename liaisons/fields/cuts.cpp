#include <fmt/core.h>
#include <fnmatch.h>

#include <bit>

#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "formats/fields/common/mesh_dialects.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/fields/vtk_operations.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar {
namespace {

/// The dimension bit of a slice or isosurface: one below the highest bit of `dimensions`.
unsigned one_dimension_less(unsigned dimensions) {
    return std::bit_floor(dimensions) >> 1U;
}

Word field_in(const FieldModeler& operation, const std::optional<Word>& field) {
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

    Slot<std::vector<Word>> names;
    Slot<std::vector<Word>> without;

private:
    std::vector<std::string> matching(const std::vector<Word>& patterns) const {
        const std::vector<std::string> all = part_names();
        std::vector<std::string> found;
        for (const Word& pattern : patterns) {
            const auto fits = [&](const std::string& name) {
                return name == pattern.text || fnmatch(pattern.text.c_str(), name.c_str(), FNM_NOESCAPE) == 0;
            };
            std::copy_if(all.begin(), all.end(), std::back_inserter(found), fits);
            if (std::any_of(all.begin(), all.end(), fits)) continue;
            throw Error(fmt::format("`{}` has no part \"{}\"", file_name(), pattern.text))
                .at(pattern.place)
                .hint(did_you_mean(pattern.text, all))
                .hint(all.empty() ? "it is all one part" : "its parts are " + joined(all));
        }
        return found;
    }

    void operate(Recipe& recipe) const override {
        std::vector<std::string> chosen = names().empty() ? part_names() : matching(names());
        for (const std::string& name : matching(without())) std::erase(chosen, name);
        for (const std::string& name : chosen) add_wanted_field(recipe, wish_for_part(name));
        recipe.operations.emplace_back(PartsOp{std::move(chosen)});
    }

    void change_outline(Outline& outline) const override {
        const std::size_t step = data().first_full_step();
        const Summary first = store().survey(unwarped(), step, step)->total;
        if (first.points > 0) outline = {first.bounds, first.dimensions};
    }

    Bounds reach_from(const Bounds& /*before*/) const override {
        constexpr std::size_t most_steps = 8;
        const auto [first, last] = framed_steps();
        return widened_by_earlier_warps(store().survey(unwarped(), first, last, most_steps)->total.bounds);
    }
};

class PlaneCut : public FieldModeler {
public:
    static constexpr const char* class_name = "PLANE_CUT";

    Vec3 drawn_origin() const {
        return place().value_or(has_data() ? outline_before().bounds.centre() : Vec3(0));
    }
    void set_origin(const Vec3& given) { place.set(given); }

    Slot<std::optional<Vec3>> place;
    Slot<Direction> normal{Direction{{1, 0, 0}}};
    Slot<double> offset;

protected:
    virtual Operation cut_at(const Vec3& point, const Vec3& across) const = 0;

private:
    void operate(Recipe& recipe) const override {
        const Vec3 across = normal().unit;
        recipe.operations.push_back(cut_at(drawn_origin() + across * offset(), across));
    }
};

class Slice final : public PlaneCut {
public:
    static constexpr const char* class_name = "SLICE";

private:
    Operation cut_at(const Vec3& point, const Vec3& across) const override { return SliceOp{point, across}; }
    void change_outline(Outline& outline) const override {
        outline.dimensions = one_dimension_less(outline.dimensions);
    }
};

class Cutaway final : public PlaneCut {
public:
    static constexpr const char* class_name = "CUTAWAY";

private:
    Operation cut_at(const Vec3& point, const Vec3& across) const override {
        return CutawayOp{point, across};
    }
};

class Isosurface final : public FieldModeler {
public:
    static constexpr const char* class_name = "ISOSURFACE";

    Slot<std::optional<Word>> field;
    Slot<std::optional<double>> value;
    Slot<std::vector<double>> values;

private:
    bool averages() const override { return origin_is_lattice(); }
    void operate(Recipe& recipe) const override {
        const Word quantity = field_in(*this, field());
        std::vector<double> levels = values();
        if (const std::optional<double> one = value()) levels.push_back(*one);
        if (levels.empty()) {
            const Range range = range_of(quantity, "value");
            levels.push_back(range.empty() ? 0 : (range.low + range.high) / 2);
        }
        bring(recipe, quantity, true);
        recipe.operations.emplace_back(IsosurfaceOp{std::move(levels)});
    }
    void change_outline(Outline& outline) const override {
        outline.dimensions = one_dimension_less(outline.dimensions);
    }
};

class Threshold final : public FieldModeler {
public:
    static constexpr const char* class_name = "THRESHOLD";

    Slot<std::optional<Word>> field;
    Slot<std::optional<double>> above;
    Slot<std::optional<double>> below;
    Slot<bool> invert;

private:
    void operate(Recipe& recipe) const override {
        bring(recipe, field_in(*this, field()), true);
        // With no limits, the quantity is a condition.
        const double low = above().value_or(below() ? -infinity : 0.5);
        recipe.operations.emplace_back(
            ThresholdOp{.limits = {low, below().value_or(infinity)}, .keeps_inside = !invert()});
    }
};

class Mirror final : public FieldModeler {
public:
    static constexpr const char* class_name = "MIRROR";

    Slot<Direction> normal{Direction{{1, 0, 0}}};
    Slot<std::optional<double>> at;

private:
    int axis() const {
        for (int i = 0; i < 3; ++i) {
            if (std::abs(normal().unit[i]) == 1) return i;
        }
        throw Error("the `normal` of " + description() + " must lie along an axis").at(made_at());
    }

    /// A half model mostly ends at 0, whichever side it lies on.
    double plane() const {
        const Bounds before = outline_before().bounds;
        return at().value_or(std::abs(before.high[axis()]) < std::abs(before.low[axis()])
                                 ? before.high[axis()]
                                 : before.low[axis()]);
    }

    void operate(Recipe& recipe) const override {
        std::vector<std::string> odd = odd_fields(axis());
        recipe.operations.emplace_back(MirrorOp{axis(), plane(), std::move(odd)});
    }
    void change_outline(Outline& outline) const override { outline.bounds = reach_from(outline.bounds); }
    Bounds reach_from(const Bounds& before) const override {
        Bounds both = before;
        for (Vec3 corner : {before.low, before.high}) {
            corner[axis()] = 2 * plane() - corner[axis()];
            if (!before.empty()) both.add(corner);
        }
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
        .slot("origin", &PlaneCut::place, &PlaneCut::drawn_origin, &PlaneCut::set_origin,
              "A point on it. Unless set, the middle of the mesh.")
        .slot("normal", &PlaneCut::normal, "The direction that it faces.")
        .slot("offset", &PlaneCut::offset, "How far it is moved along its normal.");
    const ClassBuilder<Slice> slice(director, "PLANE_CUT", "Where a plane goes through a mesh.");
    const ClassBuilder<Cutaway> cutaway(
        director, "PLANE_CUT",
        "A mesh without what lies in front of a plane. A solid's cut face shows its inside.");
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
        .slot("normal", &Mirror::normal, "The axis across the mirror.")
        .slot("at", &Mirror::at,
              "Where the mirror is on that axis. With nil, at the side of the mesh that is nearer to 0.");
}

}  // namespace oscar
