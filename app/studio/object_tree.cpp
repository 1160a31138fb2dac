#include <algorithm>
#include <map>

#include "app/studio/editing/object_ids.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "app/studio/handles.hpp"
#include "app/studio/inspector.hpp"
#include "classes/cast/actor.hpp"
#include "classes/scene/light_source.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "liaisons/physics/physics_use.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_in_group = 500;
constexpr int max_tree_depth = 50;

/// Classes and their group titles. An object goes under the first class that it derives from.
constexpr std::array<std::pair<const char*, const char*>, 13> groups{{{"ACTOR", "Actors"},
                                                                      {"CAMERA", "Cameras and lights"},
                                                                      {"LIGHT_SOURCE", "Cameras and lights"},
                                                                      {"CAST_MEMBER", "Overlays"},
                                                                      {"CUE", "Cues"},
                                                                      {"SCRIPT", "Cues"},
                                                                      {"SCENE", "Scenes"},
                                                                      {"EDITOR", "Scenes"},
                                                                      {"RENDERER", "Scenes"},
                                                                      {"WORLD", "Scenes"},
                                                                      {"SHAPE", "Shapes and data"},
                                                                      {"LIAISON", "Shapes and data"},
                                                                      {"OBJECT", "Other objects"}}};

/// The object as an actor, or the actor that stands in for it, such as a robot's base. May be null.
classes::Actor* actor_of(Object& object) {
    return dynamic_cast<classes::Actor*>(object.backing_object() != nullptr ? object.backing_object()
                                                                            : &object);
}

Json entry_for(Object& object, int depth) {
    const auto* member = dynamic_cast<const classes::CastMember*>(&object);
    return {{"id", id_of(object)},
            {"label", label_of(object)},
            {"class", object.type().name()},
            {"depth", depth},
            {"is_off", member != nullptr && !member->visible()}};
}

}  // namespace

Json object_tree() {
    Director& director = Director::current();
    std::array<const Class*, groups.size()> classes{};
    std::ranges::transform(groups, classes.begin(),
                           [&](const auto& group) { return director.find_class(group.first); });
    std::map<std::string, std::vector<Object*>> members;
    std::map<const classes::Actor*, std::vector<Object*>> children;
    for (Object* object : director.live_objects(*classes.back())) {
        const classes::Actor* actor = actor_of(*object);
        const bool is_world =
            object->type().name() == "WORLD" && director.service<liaisons::PhysicsUse>().has_bodies;
        // Skip actors that stand in for another object, and non-actors that the script did not create. The
        // physics WORLD is listed all the same once it has bodies.
        if (actor == object ? actor->represented_object != nullptr : !object->is_script_made && !is_world)
            continue;
        const auto fits = [&](const Class* type) {
            return type != nullptr && (actor != nullptr ? actor : object)->type().derives_from(*type);
        };
        const classes::Actor* parent =
            actor != nullptr && !actor->parent().is_unresolved() ? actor->parent().get() : nullptr;
        (parent != nullptr ? children[parent]
                           : members[groups.at(std::ranges::find_if(classes, fits) - classes.begin()).second])
            .push_back(object);
    }
    Json tree = Json::array();
    for (const auto& [type, title] : groups) {
        auto found = members.extract(title);
        if (!found) continue;
        // Named objects come first, so that the limit on a group's size does not cut them off.
        std::ranges::stable_partition(found.mapped(),
                                      [](const Object* object) { return !object->name().empty(); });
        Json entries = Json::array();
        std::size_t count = 0;
        const std::function<void(Object&, int)> add = [&](Object& object, int depth) {
            if (++count <= max_in_group) entries.push_back(entry_for(object, depth));
            const auto below = actor_of(object) != nullptr && depth < max_tree_depth
                                   ? children.find(actor_of(object))
                                   : children.end();
            if (below == children.end()) return;
            for (Object* child : below->second) add(*child, depth + 1);
        };
        for (Object* object : found.mapped()) add(*object, 0);
        tree.push_back({{"title", title}, {"count", count}, {"entries", std::move(entries)}});
    }
    return tree;
}

Json handles(Object* selected, const Camera& view, const Vec3& shift) {
    constexpr std::size_t max_lights = 20;
    Json all = Json::array();
    if (classes::Scene::running() == nullptr) return all;
    const auto add = [&](Object& object) {
        const std::optional<Vec3> handle = handle_of(object, view);
        if (!handle || slot_named(object, "position") == nullptr) return;
        const Vec3 moved = &object == selected ? shift : Vec3(0);
        const SlotInfo& position_slot = *slot_named(object, "position");
        // A drag edits the script, so the object must appear there, and only keyframes may be animating it.
        const bool is_movable =
            (object.is_script_made || !name_in_script(object).empty()) &&
            (keys_of(object, position_slot) != nullptr || driver_of(object, position_slot).empty());
        Json one{
            {"id", id_of(object)},
            {"label", label_of(object)},
            {"point", as_json(*handle + moved)},
            {"is_light", actor_of(object) == nullptr},
            {"has_axes", is_movable && !object.type().derives_from(*object.director().find_class("LIGHT"))}};
        const Bounds bounds = actor_of(object) != nullptr
                                  ? classes::Actor::bounds_of(object.director(), {actor_of(object)}, false)
                                  : Bounds();
        if (!bounds.empty()) one["box"] = {as_json(bounds.low + moved), as_json(bounds.high + moved)};
        all.push_back(std::move(one));
    };
    for (classes::LightSource* light : classes::Scene::running()->cast_of<classes::LightSource>()) {
        if (light->visible() && (all.size() < max_lights || light == selected)) add(*light);
    }
    if (selected != nullptr && actor_of(*selected) != nullptr) add(*selected);
    return all;
}

}  // namespace oscar::app
