#include "app/studio/change_finder.hpp"

#include <set>

#include "app/studio/editing/naming.hpp"
#include "app/studio/editing/scribe.hpp"
#include "classes/cast/actor.hpp"
#include "classes/scene/camera.hpp"
#include "director/class.hpp"
#include "director/convert.hpp"
#include "director/director.hpp"

namespace oscar {

FoundChanges find_changes(const std::function<void()>& deed) {
    struct Before {
        Object* object;
        const SlotInfo* slot;
        Cause cause;
    };
    Director& director = Director::current();
    const std::vector<Object*> objects = director.living(*director.find_class(Object::class_name));
    const Heap::Root root(director.heap, director.heap.list({objects.begin(), objects.end()}));
    std::vector<Before> slots;
    for (Object* object : objects) {
        for (const SlotInfo* slot : object->type().slots()) {
            // Other slots belong to the object's deputy.
            if (slot->trace || slot->script_index >= 0)
                slots.push_back({object, slot, slot->home(*object).cause()});
        }
    }
    std::vector<std::pair<const Global*, std::optional<std::string>>> variables;
    for (const auto& global : director.globals.all()) {
        if (global->kind == Global::Kind::variable)
            variables.emplace_back(global.get(), spell_literal(global->value()));
    }
    const std::size_t kept = director.kept<Object>().size();

    deed();

    FoundChanges found{.has_others = director.kept<Object>().size() != kept};
    std::set<const void*> seen;
    for (const auto& [object, slot, cause] : slots) {
        if (object->is_deleted()) continue;
        // Slots that share storage, as `orientation` and `quaternion` do, are reported once, under the first.
        const Tracked& home = slot->home(*object);
        if (home.cause() == cause || home.is_bound() || !seen.insert(&home).second) continue;
        const auto* camera = dynamic_cast<const Camera*>(object);
        const auto* actor = dynamic_cast<const Actor*>(object);
        if (camera != nullptr &&
            (slot->name == "position" || slot->name == "focal_point" || slot->name == "view_up")) {
            if (seen.insert(camera).second)
                found.assignments.push_back({.id = id_of(*object), .view = camera->view()});
        } else if (const std::optional<std::string> literal = spell_literal(slot->read(*object), 7)) {
            found.assignments.push_back(
                {id_of(actor != nullptr && actor->principal != nullptr ? *actor->principal : *object),
                 slot->name, *literal});
        } else {
            found.has_others = true;
        }
    }
    for (const auto& [variable, before] : variables) {
        const std::optional<std::string> literal = spell_literal(variable->value());
        if (literal && literal != before)
            found.assignments.push_back({variables_id, variable->name, *literal});
    }
    return found;
}

}  // namespace oscar
