#include "classes/behaviour/neighbor_index.hpp"

#include "base/prefetch.hpp"
#include "classes/cast/inheritance.hpp"
#include "classes/common/tick_observer.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/parts.hpp"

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

std::vector<Actor*> wanted_actors(Director& director, const Value& wanted) {
    const auto* type = dynamic_cast<const Class*>(wanted.as<Object>());
    if (!wanted.is_nil() && type == nullptr) {
        const std::vector<Value>* members =
            wanted.is(Type::object) ? wanted.as<Object>()->members() : nullptr;
        return members != nullptr ? actors_among(*members) : Refs<Actor>(wanted).get();
    }
    const Scene* scene = Scene::running(director);
    std::vector<Actor*> actors = scene != nullptr ? scene->cast_of<Actor>() : director.kept<Actor>();
    const bool wants_all = type == nullptr || type == director.find_class(Actor::class_name);
    std::erase_if(actors, [&](Actor* actor) {
        if (!wants_all) return !actor->script_object()->type().derives_from(*type);
        return actor->is_fixture || actor->is_ground() || dynamic_cast<const TickObserver*>(actor) != nullptr;
    });
    return actors;
}

bool can_be_seen(const Actor& actor) {
    return !actor.is_deleted() && !actor.parent().is_unresolved() && actor.is_shown();
}

/// Whether its shape is that of its fixtures: a robot's links, or the parts of a model.
bool is_made_of_fixtures(const Actor& actor) {
    return actor.represented_object != nullptr || (!actor.modeler().is_unresolved() && actor.is_split());
}

using Fixtures = std::unordered_map<const Actor*, std::vector<const Actor*>>;

Fixtures fixtures_by_owner(const Director& director) {
    Fixtures found;
    for (const Actor* fixture : director.kept<Actor>()) {
        if (!fixture->is_fixture || !can_be_seen(*fixture)) continue;
        for (const Actor* above : fixture->ancestry([](const Actor* one) { return !one->is_fixture; })) {
            if (above != fixture && is_made_of_fixtures(*above)) found[above].push_back(fixture);
        }
    }
    return found;
}

/// Finds the actors whose shapes together are that of one that is looked for.
class Figures {
public:
    Figures(const Director& director, const std::vector<Actor*>& wanted)
        : director_(director), wanted_(wanted) {}

    /// Valid until the next call.
    const std::vector<const Actor*>& members_of(const Actor& actor) {
        members_.clear();
        add_with_fixtures(actor);
        if (actor.made_parts() == nullptr) return members_;
        actor.made_parts()->for_each([&](const Object& part) {
            const auto* child = dynamic_cast<const Actor*>(&part);
            if (child != nullptr && can_be_seen(*child) && first_wanted_from(*child) == &actor)
                add_with_fixtures(*child);
        });
        return members_;
    }

private:
    void add_with_fixtures(const Actor& actor) {
        members_.push_back(&actor);
        if (!is_made_of_fixtures(actor)) return;
        if (!fixtures_) fixtures_ = fixtures_by_owner(director_);
        std::ranges::copy((*fixtures_)[&actor], std::back_inserter(members_));
    }
    /// The actor or the nearest of its ancestors that is looked for, or null. It must be in no circle.
    const Actor* first_wanted_from(const Actor& actor) {
        if (wanted_set_.empty()) wanted_set_.insert(wanted_.begin(), wanted_.end());
        const Actor* one = &actor;
        while (one != nullptr && !wanted_set_.contains(one)) one = one->parent().get();
        return one;
    }

    const Director& director_;
    const std::vector<Actor*>& wanted_;
    std::unordered_set<const Actor*> wanted_set_;
    std::optional<Fixtures> fixtures_;
    std::vector<const Actor*> members_;
};

}  // namespace

NeighborIndex::NeighborIndex(Director& director, const Value& wanted, bool with_shapes)
    : director_(director),
      cast_(director.heap.make<Cast>()),
      shapes_(director),
      deletions_(director.class_state<Actor::Deletions>()),
      deletions_at_start_(deletions_.count) {
    const std::vector<Actor*> actors = wanted_actors(director, wanted);
    const CastSnapshot snapshot(director);
    Figures figures(director, actors);
    proximity_.reserve(actors.size());
    for (std::size_t i = 0; i < actors.size(); ++i) {
        prefetch_after(actors, i, sizeof(Actor));
        const Actor& actor = *actors[i];
        if (!can_be_seen(actor)) continue;
        const auto object = static_cast<std::uint32_t>(cast_->actors.size());
        cast_->actors.push_back(actors[i]);
        has_children_ = has_children_ || actor.parent().get() != nullptr;
        bool has_shape = false;
        if (with_shapes) {
            for (const Actor* member : figures.members_of(actor))
                has_shape = shapes_.add(*member, object, proximity_) || has_shape;
        }
        if (!has_shape) proximity_.add_point(object, actor.world_position());
    }
    proximity_.build();
}

void NeighborIndex::add_viewer() {
    if (++viewers_ == geometry::ProximityIndex::min_crowd) proximity_.tabulate_crowds();
}

std::span<const Neighbor> NeighborIndex::find_neighbors(const SensorPose& pose) {
    if (last_pose_ == pose && last_deletions_ == deletions_.count) return neighbors_;
    std::span<Neighbor> found = proximity_.find_within(pose.position, pose.radius);
    const auto keep = [&](const auto& test) {
        found = {found.begin(), std::ranges::partition(found, [&](const Neighbor& one) {
                                    return test(*actor(one));
                                }).begin()};
    };
    const auto is_within = [](const Actor& inner, const Actor& outer) {
        return inner.parent().get() != nullptr && std::ranges::count(inner.ancestry(), &outer) > 0;
    };
    keep([&](const Actor& other) { return &other != pose.viewer; });
    if (deletions_.count != deletions_at_start_) keep([](const Actor& other) { return !other.is_deleted(); });
    if (has_children_) keep([&](const Actor& other) { return !is_within(other, *pose.viewer); });
    if (pose.has_parent) keep([&](const Actor& other) { return !is_within(*pose.viewer, other); });
    last_pose_ = pose;
    last_deletions_ = deletions_.count;
    return neighbors_ = found;
}

void NeighborIndex::query_slot(std::uint32_t index, SlotValues& values) const {
    Actor& asked = *cast_->actors[index];
    const Value answer = plain_value(director_.send(asked.script_object(), values.query.value()));
    const auto* list = answer.as<List>();
    const std::span<const Value> items = list != nullptr ? std::span(list->items) : std::span(&answer, 1);
    if (values.width == 0) {
        values.width = items.size();
        values.is_vector = list != nullptr;
        values.numbers.assign(cast_->actors.size() * items.size(), NAN);
    }
    if (items.empty() || items.size() != values.width ||
        !std::ranges::all_of(items, [](const Value& item) { return item.is_number(); }))
        throw Error("`mean:` needs numbers, or vectors of one length, but " + asked.description() + " has " +
                    describe(answer));
    std::ranges::transform(items, &values.numbers[index * values.width], &Value::number);
}

Value NeighborIndex::mean_of(const std::string& slot, std::span<const Neighbor> neighbors) {
    // A query may run script code, which may ask for other neighbours, or make the sensor sample again.
    const Heap::Pause pause(director_.heap);
    std::vector<std::uint32_t> indices(neighbors.size());
    std::ranges::transform(neighbors, indices.begin(), &Neighbor::object);
    // A binding bypasses the cache, so that its reads are recorded as dependencies.
    SlotValues uncached;
    SlotValues& values = SlotBase::binding_is_running() ? uncached : slot_values_[slot];
    if (!values.query) values.query = Message::from_path(director_.symbols, slot, Suffix::query);
    for (const std::uint32_t index : indices) {
        if (values.width == 0 || std::isnan(values.numbers[index * values.width])) query_slot(index, values);
    }
    const auto count = static_cast<double>(indices.size());
    if (values.width == 3) {
        Vec3 sum(0);
        for (const std::size_t index : indices)
            sum +=
                Vec3(values.numbers[3 * index], values.numbers[3 * index + 1], values.numbers[3 * index + 2]);
        return to_value(director_.heap, sum / count);
    }
    std::vector<double> means(values.width);
    for (std::size_t component = 0; component < means.size(); ++component) {
        for (const std::uint32_t index : indices)
            means[component] += values.numbers[index * values.width + component];
        means[component] /= count;
    }
    return values.is_vector ? to_value(director_.heap, means) : Value(means[0]);
}

const std::shared_ptr<NeighborIndex>& NeighborCache::index_for(const Value& wanted, bool with_shapes) {
    std::shared_ptr<NeighborIndex>& cached = indexes_[{wanted.cell(), with_shapes}];
    if (!cached) cached = std::make_shared<NeighborIndex>(director_, wanted, with_shapes);
    return cached;
}

}  // namespace oscar::classes
