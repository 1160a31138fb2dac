#include "classes/behaviour/lookout.hpp"

#include "classes/cast/witness.hpp"
#include "classes/scene/scene.hpp"
#include "director/objects/class.hpp"

namespace oscar {

const Lookout::Crowd& Lookout::crowd_of(const Value& wanted) {
    Crowd& crowd = crowds_[wanted.cell()];
    if (crowd.tree) return crowd;
    const auto* type = dynamic_cast<const Class*>(wanted.as<Object>());
    if (wanted.is_nil() || type != nullptr) {
        const Scene* scene = Scene::running();
        crowd.actors = scene != nullptr ? scene->cast_of<Actor>() : director_.kept<Actor>();
        std::erase_if(crowd.actors, [&](const Actor* actor) {
            if (type != nullptr && type != director_.find_class(Actor::class_name))
                return !actor->type().builds_on(*type);
            return actor->is_fixture || actor->is_ground() || dynamic_cast<const Witness*>(actor) != nullptr;
        });
    } else {
        crowd.actors = Refs<Actor>(wanted).get();
    }
    std::erase_if(crowd.actors,
                  [](const Actor* actor) { return actor->parent().is_unmade() || !actor->is_shown(); });
    std::vector<Vec3> places;
    places.reserve(crowd.actors.size());
    for (const Actor* actor : crowd.actors) {
        places.push_back(actor->world_position());
        crowd.has_children = crowd.has_children || actor->parent().get() != nullptr;
    }
    crowd.tree = std::make_unique<PointTree>(std::move(places));
    return crowd;
}

void Lookout::look(const Actor& viewer, const Vec3& place, double radius, const Value& wanted,
                   std::vector<Sighting>& seen) {
    const Crowd& crowd = crowd_of(wanted);
    crowd.tree->find_within(place, radius, found_);
    const bool is_child = viewer.parent().get() != nullptr;
    const auto is_within = [](const Actor& inner, const Actor& outer) {
        return inner.parent().get() != nullptr && std::ranges::count(inner.lineage(), &outer) > 0;
    };
    for (const std::uint32_t index : found_) {
        Actor* other = crowd.actors[index];
        if (other == &viewer || (crowd.has_children && is_within(*other, viewer)) ||
            (is_child && is_within(viewer, *other)))
            continue;
        const Vec3 offset = (*crowd.tree)[index] - place;
        seen.push_back({other, offset, glm::length(offset)});
    }
}

}  // namespace oscar
