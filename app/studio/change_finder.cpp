#include "app/studio/change_finder.hpp"

#include <set>

#include "app/studio/editing/object_ids.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "classes/cast/actor.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/class.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"

namespace oscar::app {

FoundChanges find_changes(const std::function<void()>& action) {
    struct SlotSnapshot {
        Object* object;
        const SlotInfo* slot;
        Cause cause;
    };
    Director& director = Director::current();
    const std::vector<Object*> objects = director.live_objects(*director.find_class(Object::class_name));
    const Heap::Root root(director.heap, director.heap.list({objects.begin(), objects.end()}));
    std::vector<SlotSnapshot> slots;
    for (Object* object : objects) {
        for (const SlotInfo* slot : object->type().slots()) {
            // Other slots belong to the object's deputy.
            if (slot->trace || slot->script_index >= 0)
                slots.push_back({object, slot, slot->storage(*object).cause()});
        }
    }
    std::vector<std::pair<const Global*, std::optional<std::string>>> variables;
    for (const auto& global : director.globals.all()) {
        if (global->kind == Global::Kind::variable)
            variables.emplace_back(global, to_literal(global->value()));
    }
    const std::size_t kept = director.kept<Object>().size();

    action();

    FoundChanges found{.has_others = director.kept<Object>().size() != kept};
    std::set<const void*> seen;
    for (const auto& [object, slot, cause] : slots) {
        if (object->is_deleted()) continue;
        // Slots that share storage, as `orientation` and `quaternion` do, are reported once, under the first.
        const SlotBase& storage = slot->storage(*object);
        if (storage.cause() == cause || storage.is_bound() || !seen.insert(&storage).second) continue;
        const auto* camera = dynamic_cast<const classes::SceneCamera*>(object);
        const auto* actor = dynamic_cast<const classes::Actor*>(object);
        if (camera != nullptr &&
            (slot->name == "position" || slot->name == "focal_point" || slot->name == "view_up")) {
            if (seen.insert(camera).second)
                found.assignments.push_back({.id = id_of(*object), .view = camera->view()});
        } else if (const std::optional<std::string> literal = to_literal(slot->read(*object), 7)) {
            found.assignments.push_back(
                {id_of(actor != nullptr && actor->represented_object != nullptr ? *actor->represented_object
                                                                                : *object),
                 slot->name, *literal});
        } else {
            found.has_others = true;
        }
    }
    for (const auto& [variable, before] : variables) {
        const std::optional<std::string> literal = to_literal(variable->value());
        if (literal && literal != before)
            found.assignments.push_back({variables_id, variable->name, *literal});
    }
    return found;
}

}  // namespace oscar::app
