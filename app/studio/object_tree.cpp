#include <algorithm>
#include <map>

#include "app/studio/editing/naming.hpp"
#include "app/studio/editing/scribe.hpp"
#include "app/studio/inspector.hpp"
#include "app/studio/pointing.hpp"
#include "classes/cast/actor.hpp"
#include "classes/scene/light.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "liaisons/physics/physics_use.hpp"

namespace oscar {

namespace {

constexpr std::size_t most_in_group = 500;
constexpr int deepest_shown = 50;

/// Classes and their group titles. An object goes under the first class that it builds on.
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

Actor* actor_of(Object& object) {
    return dynamic_cast<Actor*>(object.deputy() != nullptr ? object.deputy() : &object);
}

Json entry_for(Object& object, int depth) {
    const auto* member = dynamic_cast<const CastMember*>(&object);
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
    std::map<const Actor*, std::vector<Object*>> children;
    for (Object* object : director.living(*classes.back())) {
        const Actor* actor = actor_of(*object);
        const bool is_world = object->type().name() == "WORLD" && director.service<PhysicsUse>().has_bodies;
        if (actor == object ? actor->principal != nullptr : !object->is_script_made && !is_world) continue;
        const auto fits = [&](const Class* type) {
            return type != nullptr && (actor != nullptr ? actor : object)->type().builds_on(*type);
        };
        const Actor* parent =
            actor != nullptr && !actor->parent().is_unmade() ? actor->parent().get() : nullptr;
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
            if (++count <= most_in_group) entries.push_back(entry_for(object, depth));
            const auto below = actor_of(object) != nullptr && depth < deepest_shown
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

Json handles(Object* chosen, const View& view, const Vec3& shift) {
    constexpr std::size_t most_lights = 20;
    Json all = Json::array();
    if (Scene::running() == nullptr) return all;
    const auto add = [&](Object& object) {
        const std::optional<Vec3> handle = handle_of(object, view);
        if (!handle || slot_named(object, "position") == nullptr) return;
        const Vec3 moved = &object == chosen ? shift : Vec3(0);
        const SlotInfo& place = *slot_named(object, "position");
        const bool is_free = (object.is_script_made || !name_in_script(object).empty()) &&
                             (keys_of(object, place) != nullptr || driver_of(object, place).empty());
        Json one{{"id", id_of(object)},
                 {"label", label_of(object)},
                 {"point", as_json(*handle + moved)},
                 {"is_light", actor_of(object) == nullptr},
                 {"has_axes", is_free && !object.type().builds_on(*object.director().find_class("LIGHT"))}};
        const Bounds bounds = actor_of(object) != nullptr
                                  ? Actor::bounds_of(object.director(), {actor_of(object)}, false)
                                  : Bounds();
        if (!bounds.empty()) one["box"] = {as_json(bounds.low + moved), as_json(bounds.high + moved)};
        all.push_back(std::move(one));
    };
    for (LightSource* light : Scene::running()->cast_of<LightSource>()) {
        if (light->visible() && (all.size() < most_lights || light == chosen)) add(*light);
    }
    if (chosen != nullptr && actor_of(*chosen) != nullptr) add(*chosen);
    return all;
}

}  // namespace oscar
