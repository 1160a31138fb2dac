#include <fmt/core.h>

#include "base/prefetch.hpp"
#include "classes/behaviour/neighbor_index.hpp"
#include "classes/scene/sensor_phases.hpp"
#include "director/dispatch.hpp"
#include "director/native/class_builder.hpp"
#include "director/schedule.hpp"

namespace oscar::classes {

namespace {

class Sensor final : public Object {
public:
    static constexpr const char* class_name = "SENSOR";

    /// Selects neighbours by distance and class.
    struct Filter {
        double radius = infinity;
        std::vector<const Class*> types;

        bool has_type_of(Actor& one) const {
            return std::ranges::any_of(
                types, [&](const Class* type) { return one.script_object()->type().derives_from(*type); });
        }
    };

    void set_wanted(const Value& given) {
        if (!Convert<Class*>::from(given.is(Type::forward) ? Value() : given) &&
            !Convert<Refs<Actor>>::from(given))
            throw wrong_type("`of=`", "a class, or actors", given);
        if (const auto* type = dynamic_cast<const Class*>(given.as<Object>())) check_detectable(*type);
        wanted.set(given);
    }

    void add_range(const PartName& name, double zone_radius) {
        positive.check(zone_radius, "the radius of `range:`");
        ranges_.modify([&](std::vector<Zone>& all) {
            std::erase_if(all, [&](const Zone& old) { return old.name == name.text; });
            all.insert(std::ranges::upper_bound(all, zone_radius, {}, &Zone::radius),
                       {name.text, zone_radius});
        });
        sampled_in_run_ = 0;
    }

    std::vector<std::string> range_names() const {
        std::vector<std::string> names(ranges_().size());
        std::ranges::transform(ranges_(), names.begin(), &Zone::name);
        return names;
    }

    double max_radius() const {
        const double widest = ranges_().empty() ? 0 : ranges_().back().radius;
        return radius().value_or(0) > 0 || widest > 0 ? std::max(radius().value_or(0), widest) : 1;
    }

    void turn_on() { active.set(true); }
    void turn_off() { active.set(false); }

    void on_enter(const Value& given) { add_handler(given, true, "`on_enter:`"); }
    void on_leave(const Value& given) { add_handler(given, false, "`on_leave:`"); }

    std::vector<Object*> inside(const Value& filter_value) const {
        std::vector<Object*> found;
        for (const Neighbor& one : nearest_first(filter_value))
            found.push_back(actor_of(one)->script_object());
        return found;
    }

    std::vector<double> distances(const Value& filter_value) const {
        std::vector<double> found;
        for (const Neighbor& one : nearest_first(filter_value)) found.push_back(one.distance);
        return found;
    }

    int count(const Value& filter_value) const {
        return static_cast<int>(seen(filter_of(filter_value)).size());
    }

    Object* nearest(const Value& filter_value) const {
        const Neighbor* found = find_nearest(filter_value);
        return found != nullptr ? actor_of(*found)->script_object() : nullptr;
    }

    std::optional<double> distance(const Value& filter_value) const {
        const Neighbor* found = find_nearest(filter_value);
        return found != nullptr ? std::optional(found->distance) : std::nullopt;
    }

    std::optional<std::string> zone(const Value& filter_value) const {
        const auto found =
            std::ranges::lower_bound(ranges_(), distance(filter_value).value_or(infinity), {}, &Zone::radius);
        return found != ranges_().end() ? std::optional(found->name) : std::nullopt;
    }

    Vec3 toward(const Value& filter_value) const {
        const std::span<const Neighbor> found = seen(filter_of(filter_value));
        Vec3 sum(0);
        for (const Neighbor& one : found) {
            if (one.distance > 0) sum += one.offset;
        }
        return sum / std::max(static_cast<double>(found.size()), 1.0);
    }

    Vec3 away(const Value& filter_value) const {
        const Filter filter = filter_of(filter_value);
        const double edge = std::min(filter.radius, max_radius());
        Vec3 sum(0);
        for (const Neighbor& one : seen(filter))
            sum -= one.distance > 0 ? one.offset * (1 / one.distance - 1 / edge) : one.offset;
        return sum;
    }

    Value mean(const Value& given) const {
        const auto* list = given.as<List>();
        if (list != nullptr && list->items.size() < 2)
            throw wrong_type("`mean:`", "a slot's name, and after it perhaps a filter", given);
        const std::string slot =
            from_value<PartName>(list != nullptr ? list->items[0] : given, "`mean:`").text;
        const std::span<const Neighbor> found = seen(filter_of(
            list != nullptr ? director().heap.list({list->items.begin() + 1, list->items.end()}) : Value()));
        if (!found.empty()) return std::shared_ptr(neighbor_index_)->mean_of(slot, found);
        return actor().get() != nullptr ? director().send(actor().get(), slot + "?") : Value();
    }

    void sample(NeighborCache& cache) const {
        // The last index keeps the trees of meshes alive for the next.
        const std::shared_ptr<NeighborIndex> last = std::move(neighbor_index_);
        sampled_in_run_ = director().schedule().run_number();
        const Actor* viewer = actor().get();
        if (viewer == nullptr || !active()) return;
        neighbor_index_ = cache.index_for(resolved(wanted()), sees_shapes());
        neighbor_index_->add_viewer();
        pose_ = {viewer, viewer->world_position(), max_radius(), viewer->parent().get() != nullptr};
    }

    /// Samples at the start of a tick. A sensor whose actor is gone is released.
    void sample_at_tick(NeighborCache& cache) {
        if (!actor.is_set()) throw Error(description() + " has no `actor=`").at(made_at());
        if (actor().get() == nullptr) director().release(*this);
        sample(cache);
    }

    /// Marks the bindings that have queried this sensor as out of date.
    void invalidate_bindings() {
        if (version_.is_watched()) version_.modify([](bool) {});
    }

    bool has_handlers() const { return !handlers_.empty(); }

    void run_handlers() {
        // By index, since an action may add handlers.
        for (std::size_t i = 0; i < handlers_.size() && is_operating();
             ++i) {  // NOLINT(modernize-loop-convert)
            std::vector<Actor*> now;
            for (const Neighbor& one : seen(filter_of(handlers_[i]))) now.push_back(actor_of(one));
            std::ranges::sort(now, {}, &Actor::serial);
            std::vector<Actor*>& before = handlers_[i].inside;
            std::vector<Actor*> changed;
            const bool is_for_entry = handlers_[i].is_for_entry;
            std::ranges::set_difference(is_for_entry ? now : before, is_for_entry ? before : now,
                                        std::back_inserter(changed), {}, &Actor::serial, &Actor::serial);
            before = std::move(now);
            if (changed.empty()) continue;
            const Heap::Root root(director().heap, to_value(director().heap, changed));
            for (Actor* other : changed) {
                if (!other->is_deleted() && is_operating()) respond(resolved(handlers_[i].response), *other);
            }
        }
    }

    void on_made() override {
        neighbor_index_ = nullptr;
        sampled_in_run_ = 0;
        for (Handler& handler : handlers_) handler.inside.clear();
    }

    void trace(Tracer& tracer) const override {
        Object::trace(tracer);
        if (neighbor_index_) neighbor_index_->trace(tracer);
        tracer.mark(pose_.viewer);
        for (const Handler& handler : handlers_) {
            tracer.mark(handler.filter);
            tracer.mark(handler.response);
            tracer.mark(handler.inside);
        }
    }

    Slot<Ref<Actor>> actor;
    Slot<Value> wanted;
    Slot<bool> active{true};
    Slot<bool> sees_shapes{true};
    Slot<std::optional<double>> radius;

private:
    struct Zone {
        std::string name;
        double radius;

        bool operator==(const Zone&) const = default;
    };

    struct Handler {
        Value filter;
        Value response;
        bool is_for_entry;
        SourceSpan span;
        std::vector<Actor*> inside;  ///< The actors that last matched, by serial.
    };

    void check_detectable(const Class& type) const {
        for (const char* name : {"ACTOR", "RIG"}) {
            const Class* base = director().find_class(name);
            if (base != nullptr && (type.derives_from(*base) || base->derives_from(type))) return;
        }
        throw Error("a sensor sees actors and robots, and never " + with_article(type.name()));
    }

    void narrow(Filter& filter, const Value& filter_value) const {
        const auto* object = filter_value.as<Object>();
        if (const auto* list = filter_value.as<List>()) {
            for (const Value& item : list->items) narrow(filter, resolved(item));
        } else if (const auto* name = filter_value.as<Text>()) {
            const auto found = std::ranges::find(ranges_(), name->text, &Zone::name);
            if (found == ranges_().end())
                check_part_name(std::string(name->text), range_names(), description(), "range");
            filter.radius = std::min(filter.radius, found->radius);
        } else if (const auto* type = dynamic_cast<const Class*>(object)) {
            check_detectable(*type);
            filter.types.push_back(type);
        } else if (const auto limit = Convert<double>::from(filter_value)) {
            if (*limit > max_radius())
                throw Error(fmt::format("{} sees no further than {:g}", description(), max_radius()))
                    .hint("give it a larger `radius=`");
            filter.radius = std::min(filter.radius, *limit);
        } else {
            throw wrong_type("a sensor's filter", "a range's name, a distance, a class, or a list of these",
                             filter_value);
        }
    }

    Filter filter_of(const Value& filter_value) const {
        Filter filter;
        if (!filter_value.is_nil()) narrow(filter, resolved(filter_value));
        return filter;
    }

    Filter filter_of(const Handler& handler) const {
        try {
            return filter_of(handler.filter);
        } catch (Error& error) {
            error.locate_if_unknown(handler.span.locate());
            throw;
        }
    }

    bool is_operating() const { return !is_deleted() && active() && actor().get() != nullptr; }

    /// Valid until any sensor is asked again.
    std::span<const Neighbor> seen(const Filter& filter) const {
        version_.observe();
        if (sampled_in_run_ == 0 || sampled_in_run_ != director().schedule().run_number()) {
            if (!actor.is_set()) throw Error(description() + " has no `actor=`").at(made_at());
            NeighborCache cache(director());
            sample(cache);
        }
        if (neighbor_index_ == nullptr) return {};
        if (filter.radius >= pose_.radius && filter.types.empty())
            return neighbor_index_->find_neighbors(pose_);
        return neighbor_index_->find_neighbors(pose_, [&](const Neighbor& one) {
            return one.distance <= filter.radius &&
                   (filter.types.empty() || filter.has_type_of(*actor_of(one)));
        });
    }

    Actor* actor_of(const Neighbor& one) const { return neighbor_index_->actor(one); }

    bool is_nearer(const Neighbor& a, const Neighbor& b) const {
        return a.distance != b.distance ? a.distance < b.distance
                                        : actor_of(a)->serial() < actor_of(b)->serial();
    }

    std::vector<Neighbor> nearest_first(const Value& filter_value) const {
        const std::span<const Neighbor> unsorted = seen(filter_of(filter_value));
        std::vector found(unsorted.begin(), unsorted.end());
        std::ranges::sort(found, std::bind_front(&Sensor::is_nearer, this));
        return found;
    }

    /// The nearest match, or null. Here the filter may also be a single actor.
    const Neighbor* find_nearest(const Value& filter_value) const {
        const Actor* only = Convert<Actor*>::from(filter_value).value_or(nullptr);
        const Neighbor* found = nullptr;
        for (const Neighbor& one : seen(only != nullptr ? Filter() : filter_of(filter_value))) {
            if ((only == nullptr || actor_of(one) == only) && (found == nullptr || is_nearer(one, *found)))
                found = &one;
        }
        return found;
    }

    void add_handler(const Value& given, bool is_for_entry, const char* selector) {
        std::vector<Value> items = from_value<std::vector<Value>>(given, selector);
        const Value response = items.empty() ? Value() : items.back();
        const auto* block = response.as<Block>();
        const auto* event = response.as<Object>();
        if (!response.is(Type::forward) &&
            (block == nullptr || block->code == nullptr || block->code->parameters > 1) &&
            (event == nullptr || !event->type().derives_from(*director().find_class("EVENT"))))
            throw wrong_type(
                selector, "perhaps a filter, and then an EVENT or a block such as `|other| { ... }`", given);
        items.pop_back();
        handlers_.push_back(
            {director().heap.list(std::move(items)), response, is_for_entry, director().current_span()});
    }

    void respond(const Value& response, Actor& other) {
        auto* block = response.as<Block>();
        if (block == nullptr) return static_cast<void>(director().send(response, "signal!"));
        const Value argument = other.script_object();
        director().interpreter().call(*block, actor().value(),
                                      std::span(&argument, block->code->parameters > 0 ? 1 : 0));
    }

    Slot<std::vector<Zone>> ranges_;  ///< Innermost first.
    std::vector<Handler> handlers_;
    Slot<bool> version_;
    mutable std::shared_ptr<NeighborIndex> neighbor_index_;
    mutable SensorPose pose_;
    mutable std::uint64_t sampled_in_run_ = 0;  ///< The schedule's run number; 0 forces a new sample.
};

template <auto Question>
auto unfiltered(const Sensor& sensor) {
    return (sensor.*Question)(Value());
}

void sample_sensors(Director& director) {
    const std::vector<Sensor*> sensors = director.kept<Sensor>();
    if (sensors.empty()) return;
    const Heap::Root root(director.heap, director.heap.list({sensors.begin(), sensors.end()}));
    {
        NeighborCache cache(director);
        for (std::size_t i = 0; i < sensors.size(); ++i) {
            prefetch_after(sensors, i, sizeof(Sensor));
            sensors[i]->sample_at_tick(cache);
        }
    }
    for (Sensor* sensor : sensors) sensor->invalidate_bindings();
}

void run_sensor_handlers(Director& director) {
    std::vector<Sensor*> sensors = director.kept<Sensor>();
    std::erase_if(sensors, [](const Sensor* one) { return !one->has_handlers(); });
    const Heap::Root kept(director.heap, director.heap.list({sensors.begin(), sensors.end()}));
    for (Sensor* sensor : sensors) sensor->run_handlers();
}

void invalidate_sensors(Director& director) {
    for (Sensor* sensor : director.kept<Sensor>()) sensor->invalidate_bindings();
}

}  // namespace

void declare_sensor(Director& director) {
    static SensorPhases phases{sample_sensors, run_sensor_handlers, invalidate_sensors};
    director.provide(phases);
    using S = Sensor;
    ClassBuilder<S>(director, "OBJECT",
                    "Tells whose shapes are near an actor's position, as of the start of the tick. A filter "
                    "is a range's name, a distance, a class, or a list of these.")
        .kept()
        .slot("actor", &S::actor, "Round whose position it looks.")
        .slot("of", &S::wanted, &S::wanted, &S::set_wanted,
              "A class or some actors that it looks for. With nil, all that are shown.")
        .slot("radius", &S::radius, "How far it sees, unless a range is wider. With neither, 1.",
              {.limits = positive})
        .method("range: (name, radius)", &S::add_range, "Adds a named range, or changes it.")
        .recorded()
        .slot("shapes", &S::sees_shapes,
              "Whether it measures to the nearest points of shapes, or to positions.")
        .slot("active", &S::active, "Whether it looks.")
        .method("on!", &S::turn_on, "Makes it look.")
        .method("off!", &S::turn_off, "From its next look it sees nothing, and it tells of nothing.")
        .method("ranges?", &S::range_names, "Their names, from the inside out.")
        .method("on_enter: (filter, response)", &S::on_enter,
                "Signals an EVENT, or calls a block with the newcomer. The filter may be left out.")
        .recorded()
        .method("on_leave: (filter, response)", &S::on_leave,
                "The same for one that has gone out, or been turned off.")
        .recorded()
        .method("inside?", &unfiltered<&S::inside>, "The actors that it sees, nearest first.")
        .method("inside: filter", &S::inside, "Some of them.")
        .method("distances?", &unfiltered<&S::distances>,
                "To the nearest point of each, in that order; 0 from inside a solid.")
        .method("distances: filter", &S::distances, "Those of some.")
        .method("count?", &unfiltered<&S::count>, "How many it sees.")
        .method("count: filter", &S::count, "How many of some.")
        .method("nearest?", &unfiltered<&S::nearest>, "The nearest, or nil.")
        .method("nearest: filter", &S::nearest, "The nearest of some.")
        .method("distance?", &unfiltered<&S::distance>, "That of the nearest, or nil.")
        .method("distance: filter", &S::distance, "That of the nearest of some, or of one actor.")
        .method("zone?", &unfiltered<&S::zone>,
                "The name of the innermost range with anything in it, or nil.")
        .method("zone: filter", &S::zone, "The same for some, or for one actor.")
        .method("toward?", &unfiltered<&S::toward>,
                "The way to the mean of their nearest points; (0, 0, 0) if there are none.")
        .method("toward: filter", &S::toward, "The same for some.")
        .method("away?", &unfiltered<&S::away>,
                "The sum of a push from each, which is 1 long at no distance and 0 at the edge. In a solid "
                "it is the shortest way out.")
        .method("away: filter", &S::away, "The same for some.")
        .method("mean: (slot, filter)", &S::mean,
                "The mean of a slot of theirs or, if there are none, its actor's own. The filter may be left "
                "out. Each is asked once a tick.");
}

}  // namespace oscar::classes
