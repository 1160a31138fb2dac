#include "classes/behaviour/lookout.hpp"

#include "base/prefetch.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/common/witness.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar {

namespace {

/// Flattens a collection's members to actors, with a fast path for members that are plain actors.
std::vector<Actor*> actors_among(const std::vector<Value>& members) {
    std::vector<Actor*> actors;
    actors.reserve(members.size());
    for (const Value& member : members) {
        auto* actor = dynamic_cast<Actor*>(member.as<Object>());
        if (actor != nullptr && !actor->is_retired())
            actors.push_back(actor);
        else
            std::ranges::copy(Refs<Actor>(member).get(), std::back_inserter(actors));
    }
    return actors;
}

}  // namespace

Value Crowd::mean_of(const std::string& slot, const std::vector<std::uint32_t>& some) {
    Director& director = actors[0]->director();
    const Heap::Pause pause(director.heap);  // a query may resample its sensor, which drops this index
    // A binding bypasses the cache, so that its reads are recorded as dependencies.
    Answers afresh;
    Answers& known = Tracked::binding_is_running() ? afresh : answers[slot];
    std::optional<Message> query;
    for (const std::uint32_t index : some) {
        if (known.width > 0 && !std::isnan(known.numbers[index * known.width])) continue;
        if (!query) query = Message::from_path(director.symbols, slot, Suffix::query);
        const Value answer = plain(director.send(actors[index]->face(), *query));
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
    crowd.deletions = director_.class_state<Actor::Deletions>().count;
    const auto* type = dynamic_cast<const Class*>(wanted.as<Object>());
    if (wanted.is_nil() || type != nullptr) {
        const Scene* scene = Scene::running(director_);
        crowd.actors = scene != nullptr ? scene->cast_of<Actor>() : director_.kept<Actor>();
        std::erase_if(crowd.actors, [&](Actor* actor) {
            if (type != nullptr && type != director_.find_class(Actor::class_name))
                return !actor->face()->type().builds_on(*type);
            return actor->is_fixture || actor->is_ground() || dynamic_cast<const Witness*>(actor) != nullptr;
        });
    } else {
        const std::vector<Value>* members =
            wanted.is(Type::object) ? wanted.as<Object>()->members() : nullptr;
        crowd.actors = members != nullptr ? actors_among(*members) : Refs<Actor>(wanted).get();
    }
    const CastSnapshot snapshot(director_);
    std::vector<Vec3> places;
    places.reserve(crowd.actors.size());
    for (std::size_t i = 0; i < crowd.actors.size(); ++i) {
        prefetch_after(crowd.actors, i, sizeof(Actor));
        Actor* actor = crowd.actors[i];
        if (actor->is_deleted() || actor->parent().is_unmade() || !actor->is_shown()) continue;
        crowd.actors[places.size()] = actor;
        places.push_back(actor->world_position());
        crowd.has_children = crowd.has_children || actor->parent().get() != nullptr;
    }
    const std::vector<Actor*> unsorted = std::exchange(crowd.actors, {});
    std::vector<Vec3> sorted;
    for (const std::uint32_t i : spatial_order(places)) {
        crowd.actors.push_back(unsorted[i]);
        sorted.push_back(places[i]);
    }
    crowd.tree = std::make_unique<PointTree>(std::move(sorted));
    known = &crowd;
    return crowd;
}

const std::vector<Sighting>& Crowd::seen_from(const Viewpoint& view) {
    if (std::exchange(last_view_, view) == view) return seen_;
    tree->find_within(view.place, view.radius, found_);
    const auto is_within = [](const Actor& inner, const Actor& outer) {
        return inner.parent().get() != nullptr && std::ranges::count(inner.lineage(), &outer) > 0;
    };
    seen_.clear();
    for (const std::uint32_t index : found_) {
        Actor* other = actors[index];
        if (other == view.viewer || (has_children && is_within(*other, *view.viewer)) ||
            (view.is_child && is_within(*view.viewer, *other)))
            continue;
        const Vec3 offset = (*tree)[index] - view.place;
        seen_.push_back({other, index, offset, glm::length(offset)});
    }
    return seen_;
}

}  // namespace oscar
