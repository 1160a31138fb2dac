#include "classes/idle_looks.hpp"

#include <algorithm>
#include <typeinfo>

#include "classes/data/liaison.hpp"
#include "classes/materials/material.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_renderer.hpp"
#include "classes/shapes/compounds.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "geometry/store/operations.hpp"

// Rules for warning of an actor's or a material's slots that have no visible effect.

namespace oscar::classes {
namespace {

std::vector<Actor*> children_of(const Actor& actor) {
    std::vector<Actor*> found = actor.director().kept<Actor>();
    std::erase_if(found, [&](const Actor* other) {
        return other->parent().is_unresolved() || other->parent().get() != &actor;
    });
    return found;
}

bool has_inheriting_children(const Actor& actor) {
    return std::ranges::any_of(children_of(actor), [](const Actor* child) { return child->inherits(); });
}

/// Subclasses such as FLOOR have shapes of their own. One with no shape and no children only holds values.
bool uses_appearance(Actor& actor) {
    return typeid(actor) != typeid(Actor) || !actor.parts().empty() ||
           actor.draft_modeler().get() != nullptr || children_of(actor).empty() ||
           has_inheriting_children(actor);
}

std::optional<bool> shows_own_color(Actor& actor) {
    const auto* data = dynamic_cast<const Liaison*>(actor.modeler().get());
    if (data == nullptr) return true;
    if (Scene::running(actor.director()) == nullptr ||
        !data->is_seen_among(Scene::running(actor.director())->cast_of<Actor>()))
        return std::nullopt;
    return !actor.modeler().get()->color_key(true) || has_inheriting_children(actor);
}

bool is_actor_in_use(Actor& actor) {
    const Scene* scene = Scene::running(actor.director());
    return !is_unreferenced(actor) ||
           (scene != nullptr &&
            (!scene->cast.is_set() || std::ranges::count(scene->cast_of<Actor>(), &actor) > 0 ||
             std::ranges::any_of(scene->renderers().get(),
                                 [](const SceneRenderer* one) { return one->actors.is_set(); })));
}

/// Whether any of the actor's instances meets `predicate`. Nothing if the running scene does not draw it.
std::optional<bool> draws_any(const Actor& actor, bool (*predicate)(const Instance&)) {
    const Scene* scene = Scene::running(actor.director());
    if (scene == nullptr || !actor.is_shown() || std::ranges::count(scene->cast_of<Actor>(), &actor) == 0)
        return std::nullopt;
    std::vector<Instance> drawn;
    actor.add_instances(scene->draw_context(), drawn);
    return drawn.empty() ? std::nullopt : std::optional(std::ranges::any_of(drawn, predicate));
}

/// Light that glass bends must leave it again, so glass always has all its layers.
bool has_layers_to_hide(const Instance& drawn) {
    const Material& material = drawn.material;
    return material.opacity < 1 && !drawn.is_ground && !material.transfer_function &&
           !(material.finish && material.finish->glass > 0);
}

bool is_textured(const Instance& drawn) {
    return drawn.is_ground || drawn.geometry.find_operation<geometry::TextureOp>() != nullptr;
}

bool is_wireframe(const Instance& drawn) {
    const Recipe& recipe = drawn.geometry;
    const bool has_faces =
        !geometry::any_operation(recipe.operations, &geometry::OperationTraits::draws_particles) ||
        recipe.find_operation<geometry::MolecularSurfaceOp>() != nullptr;
    return has_faces && recipe.find_operation<geometry::WireframeOp>() != nullptr;
}

/// Whether the material shows on some actor, or a PIECE uses it. Nothing if that cannot be told.
std::optional<bool> shows_on_any(const SurfaceMaterial& material,
                                 const std::function<std::optional<bool>(const Actor&)>& shows) {
    const Director& director = material.director();
    std::optional<bool> found;
    for (const Actor* actor : director.kept<Actor>()) {
        if (actor->material().get() != &material) continue;
        const std::optional<bool> own = shows(*actor);
        if (own != false || has_inheriting_children(*actor)) return own == true ? own : std::nullopt;
        found = false;
    }
    if (!found) return std::nullopt;
    return std::ranges::any_of(
        director.live_objects(*director.find_class(Piece::class_name)),
        [&](const Object* piece) { return static_cast<const Piece*>(piece)->material().get() == &material; });
}

}  // namespace

std::optional<bool> can_show_layers(const Actor& actor) {
    const auto ends_line = [&](const Actor* one) {
        return one == &actor || !one->inherits() || one->parent().is_unresolved();
    };
    std::optional<bool> found;
    for (const Actor* heir : actor.director().kept<Actor>()) {
        if (heir->ancestry(ends_line).back() != &actor) continue;
        const std::optional<bool> own = draws_any(*heir, has_layers_to_hide);
        if (own == true) return true;
        if (own) found = false;
    }
    return found;
}

void declare_idle_looks(Director& director) {
    constexpr const char* no_faces = "particles and guides have no faces to outline";
    const auto can_show_material = [](Actor& actor) {
        const SurfaceMaterial* own = actor.material().get();
        return own == nullptr || own->is_script_made || !own->wireframe() || has_inheriting_children(actor)
                   ? true
                   : draws_any(actor, is_wireframe);
    };
    IdleRules<Actor>(director)
        .used_if(is_actor_in_use, "no scene has it in its `cast=`")
        .only_with({"inherits"}, {"parent"})
        .only_if({"color", "opacity", "all_layers", "material"}, uses_appearance, "it has no `modeler=`",
                 "its children take its look if they have `inherits= true`")
        .only_if({"color"}, shows_own_color, "its modeler's `color_by=` colours it")
        .only_if({"all_layers"}, can_show_layers, no_layers, no_layers_hint)
        .only_if({"material"}, can_show_material, no_faces);

    using M = SurfaceMaterial;
    const auto drawn_as = [](bool (*predicate)(const Instance&)) {
        return [predicate](M& one) {
            return shows_on_any(one, [&](const Actor& actor) { return draws_any(actor, predicate); });
        };
    };
    IdleRules<M>(director)
        .only_if(
            {"color"},
            [](M& one) {
                return shows_on_any(one, [](const Actor& actor) { return !actor.color.is_set(); });
            },
            "its actors have a `color=` of their own")
        .only_if({"texture"}, drawn_as(is_textured), "guides, and what data colours, take no texture")
        .only_if({"wireframe"}, drawn_as(is_wireframe), no_faces);
}

}  // namespace oscar::classes
