#include "classes/behaviour/lookout.hpp"

#include "classes/cast/witness.hpp"
#include "classes/scene/scene.hpp"
#include "director/objects/class.hpp"

namespace oscar {

Value Crowd::mean_of(const std::string& slot, const std::vector<std::uint32_t>& some) {
    Director& director = actors[0]->director();
    const Heap::Pause pause(director.heap);  // a query may make its sensor look anew, and let go of this
    // A binding must read for itself, to learn its inputs.
    Answers afresh;
    Answers& known = Tracked::binding_is_running() ? afresh : answers[slot];
    std::optional<Message> query;
    for (const std::uint32_t index : some) {
        if (known.width > 0 && !std::isnan(known.numbers[index * known.width])) continue;
        if (!query) query = Message::from_path(director.symbols, slot, Suffix::query);
        const Value answer = plain(director.send(actors[index], *query));
        const auto* list = answer.as<List>();
        const std::span<const Value> items = list != nullptr ? std::span(list->items) : std::span(&answer, 1);
        if (known.width == 0)
            known = {items.size(), list != nullptr, std::vector<double>(actors.size() * items.size(), NAN)};
        if (items.empty() || items.size() != known.width || !std::ranges::all_of(items, &Value::is_number))
            throw Error("`mean:` needs numbers, or vectors of one length, but " +
                        actors[index]->description() + " has " + describe(answer));
        std::ranges::transform(items, &known.numbers[index * known.width], &Value::number);
    }
    const auto mean = [&](std::size_t part) {
        double sum = 0;
        for (const std::uint32_t index : some) sum += known.numbers[index * known.width + part];
        return sum / static_cast<double>(some.size());
    };
    if (!known.is_vector) return mean(0);
    if (known.width == 3) return director.heap.triple(mean(0), mean(1), mean(2));
    std::vector<Value> means(known.width);
    for (std::size_t part = 0; part < means.size(); ++part) means[part] = mean(part);
    return director.heap.list(std::move(means));
}

Crowd& Lookout::crowd_of(const Value& wanted) {
    Crowd*& known = crowds_[wanted.cell()];
    if (known != nullptr) return *known;
    Crowd& crowd = *director_.heap.make<Crowd>();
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
    known = &crowd;
    return crowd;
}

void Lookout::look(const Actor& viewer, double radius, const Crowd& crowd, std::vector<Sighting>& seen) {
    const Vec3 place = viewer.world_position();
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
        seen.push_back({other, index, offset, glm::length(offset)});
    }
}

}  // namespace oscar
