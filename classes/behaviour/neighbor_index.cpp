#include "classes/behaviour/neighbor_index.hpp"

#include "base/prefetch.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/common/tick_observer.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"

namespace oscar::classes {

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

Value NeighborIndex::mean_of(const std::string& slot, const std::vector<std::uint32_t>& indices) {
    Director& director = actors[0]->director();
    const Heap::Pause pause(director.heap);  // a query may resample its sensor, which drops this index
    // A binding bypasses the cache, so that its reads are recorded as dependencies.
    SlotValues uncached;
    SlotValues& cached = SlotBase::binding_is_running() ? uncached : slot_values[slot];
    std::optional<Message> query;
    for (const std::uint32_t index : indices) {
        if (cached.width > 0 && !std::isnan(cached.numbers[index * cached.width])) continue;
        if (!query) query = Message::from_path(director.symbols, slot, Suffix::query);
        const Value answer = plain_value(director.send(actors[index]->script_object(), *query));
        const auto* list = answer.as<List>();
        const std::span<const Value> items = list != nullptr ? std::span(list->items) : std::span(&answer, 1);
        if (cached.width == 0)
            cached = {items.size(), list != nullptr, std::vector<double>(actors.size() * items.size(), NAN)};
        if (items.empty() || items.size() != cached.width || !std::ranges::all_of(items, &Value::is_number))
            throw Error("`mean:` needs numbers, or vectors of one length, but " +
                        actors[index]->description() + " has " + describe(answer));
        std::ranges::transform(items, &cached.numbers[index * cached.width], &Value::number);
    }
    const auto mean = [&](std::size_t component) {
        double sum = 0;
        for (const std::uint32_t index : indices) sum += cached.numbers[index * cached.width + component];
        return sum / static_cast<double>(indices.size());
    };
    if (!cached.is_vector) return mean(0);
    if (cached.width == 3) return director.heap.triple(mean(0), mean(1), mean(2));
    std::vector<Value> means(cached.width);
    for (std::size_t component = 0; component < means.size(); ++component) means[component] = mean(component);
    return director.heap.list(std::move(means));
}

NeighborIndex& NeighborCache::index_for(const Value& wanted) {
    NeighborIndex*& cached = indexes_[wanted.cell()];
    if (cached != nullptr) return *cached;
    NeighborIndex& neighbor_index = *director_.heap.make<NeighborIndex>();
    neighbor_index.deletions = director_.class_state<Actor::Deletions>().count;
    const auto* type = dynamic_cast<const Class*>(wanted.as<Object>());
    if (wanted.is_nil() || type != nullptr) {
        const Scene* scene = Scene::running(director_);
        neighbor_index.actors = scene != nullptr ? scene->cast_of<Actor>() : director_.kept<Actor>();
        std::erase_if(neighbor_index.actors, [&](Actor* actor) {
            if (type != nullptr && type != director_.find_class(Actor::class_name))
                return !actor->script_object()->type().derives_from(*type);
            return actor->is_fixture || actor->is_ground() ||
                   dynamic_cast<const TickObserver*>(actor) != nullptr;
        });
    } else {
        const std::vector<Value>* members =
            wanted.is(Type::object) ? wanted.as<Object>()->members() : nullptr;
        neighbor_index.actors = members != nullptr ? actors_among(*members) : Refs<Actor>(wanted).get();
    }
    const CastSnapshot snapshot(director_);
    std::vector<Vec3> positions;
    positions.reserve(neighbor_index.actors.size());
    for (std::size_t i = 0; i < neighbor_index.actors.size(); ++i) {
        prefetch_after(neighbor_index.actors, i, sizeof(Actor));
        Actor* actor = neighbor_index.actors[i];
        if (actor->is_deleted() || actor->parent().is_unresolved() || !actor->is_shown()) continue;
        neighbor_index.actors[positions.size()] = actor;
        positions.push_back(actor->world_position());
        neighbor_index.has_children = neighbor_index.has_children || actor->parent().get() != nullptr;
    }
    const std::vector<Actor*> unsorted = std::exchange(neighbor_index.actors, {});
    std::vector<Vec3> sorted;
    for (const std::uint32_t i : geometry::spatial_order(positions)) {
        neighbor_index.actors.push_back(unsorted[i]);
        sorted.push_back(positions[i]);
    }
    neighbor_index.tree = std::make_unique<geometry::PointTree>(std::move(sorted));
    cached = &neighbor_index;
    return neighbor_index;
}

const std::vector<Neighbor>& NeighborIndex::find_neighbors(const SensorPose& pose) {
    if (std::exchange(last_pose_, pose) == pose) return neighbors_;
    tree->find_within(pose.position, pose.radius, found_);
    const auto is_within = [](const Actor& inner, const Actor& outer) {
        return inner.parent().get() != nullptr && std::ranges::count(inner.ancestry(), &outer) > 0;
    };
    neighbors_.clear();
    for (const std::uint32_t index : found_) {
        Actor* other = actors[index];
        if (other == pose.viewer || (has_children && is_within(*other, *pose.viewer)) ||
            (pose.has_parent && is_within(*pose.viewer, *other)))
            continue;
        const Vec3 offset = (*tree)[index] - pose.position;
        neighbors_.push_back({other, index, offset, glm::length(offset)});
    }
    return neighbors_;
}

}  // namespace oscar::classes
