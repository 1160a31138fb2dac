#include "classes/shapes/compounds.hpp"

#include "base/scoped_value.hpp"
#include "classes/cast/actor.hpp"
#include "classes/shapes/procedural_shape.hpp"
#include "director/values/budget.hpp"
#include "geometry/modelling/solids.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::classes {
namespace {

struct ShapeNesting {
    int depth = 0;
};

/// A guard for recursing into a shape's operands, which throws if they are nested too deeply.
ScopedValue<int> descend(const Shape& shape) {
    constexpr int max_depth = 200;
    int& depth = shape.director().class_state<ShapeNesting>().depth;
    spend_steps(1);
    if (depth == max_depth)
        throw Error(shape.description() + " is made of itself, or of shapes nested 200 deep")
            .at(shape.made_at());
    return {depth, depth + 1};
}

/// Turns assemblies into unions: an assembly's shapes may overlap, which those of one solid must not.
void unite_assemblies(Recipe& recipe) {
    CompoundSource* compound = recipe.compound();
    if (compound == nullptr) return;
    if (compound->kind == CompoundSource::Kind::assembly) compound->kind = CompoundSource::Kind::set_union;
    for (Operand& operand : compound->operands) unite_assemblies(operand.recipe);
}

class Solid : public Compound {
public:
    void fill_instance(Instance& instance, bool actor_has_color) const override {
        Compound::fill_instance(instance, actor_has_color);
        unite_assemblies(instance.geometry);
        if (has_checked_) return;
        geometry::GeometryStore& store = director().service<geometry::GeometryStore>();
        GeometryPtr last;
        const std::vector<Operand>& solids = instance.geometry.compound()->operands;
        for (std::size_t i = 0; i < solids.size(); ++i) {
            const GeometryPtr operand = store.build(solids[i].recipe);
            if (std::exchange(last, operand) == operand) continue;
            geometry::Facets surface = geometry::surface_of(*operand);
            if (geometry::is_cut_from_solids(*operand) || geometry::face_outwards(surface)) continue;
            throw Error(description() + " needs solids, but " + of().get()[i]->description() +
                        " is not closed")
                .at(made_at());
        }
        has_checked_ = true;
    }

private:
    mutable bool has_checked_ = false;  ///< Checking once catches a mistake, and spares each frame.
};

class SolidUnion final : public Solid {
public:
    static constexpr const char* class_name = "UNION";

private:
    CompoundSource::Kind kind() const override { return CompoundSource::Kind::set_union; }
};

class SolidIntersection final : public Solid {
public:
    static constexpr const char* class_name = "INTERSECTION";

    Bounds scene_bounds() const override {
        const auto guard = descend(*this);
        Bounds common{Vec3(-infinity), Vec3(infinity)};
        for (const Modeler* one : operands())
            common = {glm::max(common.low, one->scene_bounds().low),
                      glm::min(common.high, one->scene_bounds().high)};
        return glm::all(glm::lessThanEqual(common.low, common.high)) ? common : Bounds();
    }

private:
    CompoundSource::Kind kind() const override { return CompoundSource::Kind::set_intersection; }
};

class SolidDifference final : public Solid {
public:
    static constexpr const char* class_name = "DIFFERENCE";

    Bounds scene_bounds() const override {
        const auto guard = descend(*this);
        return operands()[0]->scene_bounds();
    }

private:
    CompoundSource::Kind kind() const override { return CompoundSource::Kind::set_difference; }
};

template <class Kind>
void declare_compound(Director& director, const char* help, const char* operands) {
    ClassBuilder<Kind>(director, "SHAPE", help).slot("of", &Compound::of, operands);
}

}  // namespace

Part Piece::part() const {
    const Modeler* shape = modeler().get();
    if (shape == nullptr) throw Error(description() + " has no `modeler=`").at(made_at());
    return {
        shape,
        translation(position()) * glm::mat4_cast(rotation_from_angles(orientation())) * scaling(scale().xyz),
        color()};
}

void Piece::fill_instance(Instance& instance, bool /*actor_has_color*/) const {
    const auto guard = descend(*this);
    const Part own = part();
    Material appearance;
    const bool has_color = MaterialOverride{own.color, 1, material().get()}.apply_to(appearance);
    Instance inner;
    own.modeler->fill_instance(inner, has_color);
    CompoundSource placed;
    placed.operands.push_back({std::move(inner.geometry), own.placement,
                               has_color ? std::optional(appearance.color.rgb) : std::nullopt});
    instance.geometry = {.source = std::move(placed)};
}

void Piece::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    const auto guard = descend(*this);
    const Part own = part();
    base.transform *= own.placement;
    const MaterialOverride material_override = is_from_file && actor_has_color
                                                   ? MaterialOverride()
                                                   : MaterialOverride{own.color, 1, material().get()};
    material_override.draw(*own.modeler, std::move(base), actor_has_color, instances);
}

Bounds Piece::scene_bounds() const {
    const auto guard = descend(*this);
    const Part own = part();
    return own.modeler->scene_bounds().transformed(own.placement);
}

Bounds Piece::transformed_bounds(const Mat4& transform) const {
    const auto guard = descend(*this);
    const Part own = part();
    return own.modeler->transformed_bounds(transform * own.placement);
}

std::vector<const Modeler*> Compound::operands() const {
    std::vector<const Modeler*> found;
    for (Object* one : of().get()) {
        found.push_back(dynamic_cast<const Modeler*>(one));
        if (found.back() != nullptr) continue;
        throw wrong_type("`of=`", "modelers and PIECEs", one)
            .at(made_at())
            .hint(dynamic_cast<Actor*>(one) != nullptr
                      ? "a PIECE places a modeler as an actor does, but is not drawn by itself"
                      : "");
    }
    if (found.empty()) throw Error(description() + " has no `of=`").at(made_at());
    return found;
}

void Compound::fill_instance(Instance& instance, bool /*actor_has_color*/) const {
    const auto guard = descend(*this);
    CompoundSource whole{kind()};
    for (const Modeler* one : operands()) {
        Instance inner;
        one->fill_instance(inner, false);
        if (inner.is_ground)
            throw Error(description() + " cannot use a PLANE, which has no end")
                .at(made_at())
                .hint("a large BOX will do");
        // A piece's transform moves to the operand, so that its shape is built once however it moves.
        CompoundSource* part = inner.geometry.compound();
        const bool is_piece = part != nullptr && !part->is_set_operation() && part->operands.size() == 1 &&
                              inner.geometry.operations.empty();
        whole.operands.push_back(is_piece ? std::move(part->operands[0])
                                          : Operand{std::move(inner.geometry)});
    }
    instance.geometry = {.source = std::move(whole)};
}

Bounds Compound::scene_bounds() const {
    const auto guard = descend(*this);
    Bounds all;
    for (const Modeler* one : operands()) all.add(one->scene_bounds());
    return all;
}

void Assembly::draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const {
    const auto guard = descend(*this);
    for (const Modeler* one : operands()) one->draw(base, actor_has_color, instances);
}

Bounds Assembly::transformed_bounds(const Mat4& transform) const {
    const auto guard = descend(*this);
    Bounds all;
    for (const Modeler* one : operands()) all.add(one->transformed_bounds(transform));
    return all;
}

void declare_compounds(Director& director) {
    ClassBuilder<Piece>(director, "SHAPE",
                        "A modeler in another place: one of the shapes of an ASSEMBLY, a solid or a BODY.")
        .slot("modeler", &Piece::modeler, "Its shape.")
        .slot("position", &Piece::position, "Its shift.")
        .slot("orientation", &Piece::orientation, "As an actor's.",
              {.unit = "degrees", .blend = Blend::angles})
        .slot("scale", &Piece::scale, "As an actor's.")
        .slot("color", &Piece::color, "With nil, the actor's.", {.blend = Blend::color})
        .slot("material", &Piece::material, "With nil, the actor's.");
    constexpr const char* solids = "Closed shapes, or PIECEs that place and colour them.";
    declare_compound<Assembly>(director, "Several shapes as one modeler. They stay whole.",
                               "Modelers, or PIECEs that place and colour them.");
    declare_compound<SolidUnion>(director, "What is in any of some solids.", solids);
    declare_compound<SolidIntersection>(director, "What is in all of some solids.", solids);
    declare_compound<SolidDifference>(director, "The first of some solids, less the others.", solids);
}

}  // namespace oscar::classes
