// CUTAWAY. Of a FIELD it is a FIELD, which cuts the cells. Of any other modeler, or of an actor, it cuts the
// instances that those draw.

#include <numeric>

#include "base/scoped_value.hpp"
#include "classes/cast/cutter.hpp"
#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/cuts/cut_operations.hpp"
#include "liaisons/fields/instance_cutter.hpp"
#include "liaisons/fields/plane_cut.hpp"

namespace oscar::liaisons {

/// What a CUTAWAY is `of=`. Only a FIELD may be made later.
struct CutTarget {
    Value value;
};

}  // namespace oscar::liaisons

template <>
struct oscar::Convert<oscar::liaisons::CutTarget> {
    static std::string type() { return "a modeler, an actor or a ROBOT"; }
    static std::optional<liaisons::CutTarget> from(const Value& value) {
        if (value.is_nil() || Ref<Object>(value).is_unresolved()) return {{value}};
        const bool fits = Convert<classes::Modeler*>::from(value) || Convert<classes::Actor*>::from(value);
        return fits ? std::optional(liaisons::CutTarget{resolved(value)}) : std::nullopt;
    }
    static Value to(Heap& /*heap*/, const liaisons::CutTarget& target) { return target.value; }
};

namespace oscar::liaisons {
namespace {

class Cutaway final : public PlaneCut, public classes::Cutter {
public:
    static constexpr const char* class_name = "CUTAWAY";

    CutTarget whole() const { return {is_field() ? to_value(director().heap, source().get()) : other()}; }
    void set_whole(const CutTarget& target);
    bool cuts_surfaces() const { return (input_summary().dimensions & 0b1100U) == 0b0100U; }
    bool is_field() const { return other().is_nil(); }

    const Modeler* cut_modeler() const override;
    const classes::Actor* cut_actor() const override {
        return is_field() ? nullptr : Convert<classes::Actor*>::from(other()).value_or(nullptr);
    }
    std::vector<std::size_t> cut(std::vector<Instance>& instances, std::span<const std::size_t> chosen,
                                 const Mat4& placement) const override {
        constexpr double setback = 2e-4;
        return cutter_.cut(instances, chosen, placement, {plane(), caps(), setback}, store());
    }

    void fill_instance(Instance& instance, bool actor_has_color) const override;
    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override;
    bool is_absent() const override {
        return is_field() ? PlaneCut::is_absent() : cut_modeler() == nullptr || ask(&Modeler::is_absent);
    }
    Bounds extent() const override { return is_field() ? PlaneCut::extent() : ask(&Modeler::extent); }
    Bounds scene_bounds() const override {
        return is_field() ? PlaneCut::scene_bounds() : ask(&Modeler::scene_bounds);
    }
    Bounds first_step_bounds() const override {
        return is_field() ? PlaneCut::first_step_bounds() : ask(&Modeler::first_step_bounds);
    }
    std::optional<classes::ColorKey> color_key(bool actor_has_color) const override {
        return is_field() ? PlaneCut::color_key(actor_has_color) : ask(&Modeler::color_key, actor_has_color);
    }
    std::vector<std::string> drawn_kinds(bool actor_has_color) const override {
        return is_field() ? PlaneCut::drawn_kinds(actor_has_color)
                          : ask(&Modeler::drawn_kinds, actor_has_color);
    }
    std::optional<std::string> name_of_kind(const std::string& field,
                                            const std::string& kind) const override {
        return is_field() ? PlaneCut::name_of_kind(field, kind) : ask(&Modeler::name_of_kind, field, kind);
    }
    std::optional<std::string> field_with_kinds(const std::vector<std::string>& names) const override {
        return is_field() ? PlaneCut::field_with_kinds(names) : ask(&Modeler::field_with_kinds, names);
    }
    GeometryPtr skin() const override { return is_field() ? PlaneCut::skin() : store().build(recipe()); }
    std::vector<std::string> part_names() const override {
        return is_field() ? PlaneCut::part_names() : std::vector<std::string>();
    }

    Slot<Value> other;  ///< What it is `of=`, unless that is a FIELD.
    Slot<bool> caps{true};

private:
    /// What the modeler that it cuts says, or nothing.
    template <class Answer, class... Parameters>
    Answer ask(Answer (Modeler::*query)(Parameters...) const, const auto&... arguments) const {
        const Modeler* inner = cut_modeler();
        if (inner == nullptr) return {};
        const ScopedValue guard = descend();
        return (inner->*query)(arguments...);
    }
    ScopedValue<bool> descend() const {
        if (is_descending_) throw Error(description() + " is `of=` itself").at(made_at());
        return {is_descending_, true};
    }

    Vec3 middle() const override {
        if (is_field()) return PlaneCut::middle();
        const Bounds box = cut_actor() != nullptr ? Bounds() : scene_bounds();
        return box.empty() ? middle_of_actor_() : box.centre();
    }
    geometry::CutPlane plane() const { return {normal().unit, glm::dot(normal().unit, point_on_plane())}; }
    void add_operation(Recipe& recipe) const override {
        recipe.operations.emplace_back(geometry::CutawayOp{point_on_plane(), normal().unit, caps()});
    }
    const DataName& data_name() const override {
        if (is_field()) return PlaneCut::data_name();
        throw Error(description() + " is not `of=` a FIELD, so it has no mesh, fields or time of its own")
            .hint("use what it cuts");
    }

    /// In the actor's own coordinates. It is found once, so that the plane stays put while joints move.
    Slot<Vec3> middle_of_actor_{Vec3(0)};
    mutable InstanceCutter cutter_;
    mutable bool is_descending_ = false;
};

void Cutaway::set_whole(const CutTarget& target) {
    const Value& given = target.value;
    const bool is_made_later = Ref<DataModeler>(given).is_unresolved();
    auto* field = is_made_later ? nullptr : Convert<FieldModeler*>::from(given).value_or(nullptr);
    const auto* inner = dynamic_cast<const Cutaway*>(field);
    if (given.is_nil() || is_made_later || (field != nullptr && (inner == nullptr || inner->is_field()))) {
        if (!is_field()) other.set({});
        return set_source(Ref<DataModeler>(given));
    }
    if (inner != nullptr && inner->cut_actor() != nullptr) return set_whole(inner->whole());
    const classes::Actor* actor = Convert<classes::Actor*>::from(given).value_or(nullptr);
    if (source.is_set()) set_source({});
    other.set(given);
    const Bounds box = actor != nullptr ? actor->tight_bounds() : Bounds();
    const Vec3 own =
        box.empty() ? Vec3(0) : transform_point(glm::inverse(actor->world_transform()), box.centre());
    middle_of_actor_.set(std::isfinite(glm::length(own)) ? own : Vec3(0));
}

const classes::Modeler* Cutaway::cut_modeler() const {
    return is_field() ? nullptr : Convert<Modeler*>::from(other()).value_or(nullptr);
}

void Cutaway::fill_instance(Instance& instance, bool actor_has_color) const {
    if (is_field()) return PlaneCut::fill_instance(instance, actor_has_color);
    if (cut_modeler() == nullptr) return;
    const geometry::Clip clip{plane(), caps()};
    const ScopedValue guard = descend();
    cut_modeler()->fill_instance(instance, actor_has_color);
    InstanceCutter::add_cut(instance.geometry, geometry::ClipOp{clip});
}

void Cutaway::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    if (is_field()) return PlaneCut::draw(std::move(base), actor_has_color, instances);
    if (cut_modeler() == nullptr) return;
    const std::size_t first = instances.size();
    {
        const ScopedValue guard = descend();
        cut_modeler()->draw(base, actor_has_color, instances);
    }
    std::vector<std::size_t> drawn(instances.size() - first);
    std::iota(drawn.begin(), drawn.end(), first);
    cut(instances, drawn, base.transform);
}

}  // namespace

void declare_cutaway(Director& director) {
    ClassBuilder<Cutaway>(director, "PLANE_CUT",
                          "A mesh, a model, a shape, particles or an actor without what lies in front of a "
                          "plane. A solid's cut face shows its inside.")
        .slot("of", &Cutaway::other, &Cutaway::whole, &Cutaway::set_whole,
              "What it cuts: a FIELD or any other modeler. An actor or a ROBOT is cut where it stands, with "
              "all "
              "its parts, by a plane in its own coordinates.")
        .slot("caps", &Cutaway::caps, "Whether the cut of a closed surface, a sphere or a stick is filled.")
        .method("bounds?", &Cutaway::extent,
                "(xmin, xmax, ymin, ymax, zmin, zmax) of a FIELD's points at `time`. Other modelers count "
                "whole.");
    IdleRules<Cutaway>(director)
        .only_if(
            {"color_by",    "color_map",    "color_range", "color_with",  "color_scale", "color_bands",
             "color_below", "color_above",  "color_nan",   "alive_by",    "warp_by",     "ghost",
             "surface",     "edges",        "edge_color",  "edge_radius", "radius",      "crease_angle",
             "file",        "growing_file", "interpolate", "at_end"},
            [](Cutaway& one) { return one.is_field(); }, "it is not `of=` a FIELD",
            "what it cuts keeps its own looks and its own time")
        .only_if(
            {"caps"}, [](Cutaway& one) { return !one.is_field() || one.cuts_surfaces(); },
            "only a mesh with surfaces and no solids gets caps", "the cut face of a solid is always drawn");
}

}  // namespace oscar::liaisons
