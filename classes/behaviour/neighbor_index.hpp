#pragma once

// Neighbour searches for sensors: spatial indexes of actors, shared among the sensors of one tick.

#include <map>

#include "classes/behaviour/sensed_shapes.hpp"
#include "director/director.hpp"

namespace oscar::classes {

/// The nearest point of an actor. Its `object` is for `NeighborIndex::actor`.
using Neighbor = geometry::ProximityIndex::Found;

/// The actor that carries a sensor, its world position and the sensor's range.
struct SensorPose {
    const Actor* viewer = nullptr;
    Vec3 position{0};
    double radius = 0;
    bool has_parent = false;

    bool operator==(const SensorPose&) const = default;
};

/// A spatial index of the actors that one or more sensors look for, at one moment.
class NeighborIndex {
public:
    /// `wanted` is a class, actors, or nil for all.
    NeighborIndex(Director& director, const Value& wanted, bool with_shapes);

    /// Counts a sensor that will ask it. Many of them are a flock, which needs speed more than the last
    /// digits.
    void add_viewer();
    void trace(Tracer& tracer) const { tracer.mark(cast_); }
    Actor* actor(const Neighbor& neighbor) const { return cast_->actors[neighbor.object]; }
    /// The actors in range, except the viewer, its ancestors and its descendants, and any that have been
    /// deleted since. Valid until the next call.
    std::span<const Neighbor> find_neighbors(const SensorPose& pose);
    /// Those of them that pass a test. Valid until the next call.
    std::span<const Neighbor> find_neighbors(const SensorPose& pose, const auto& passes) {
        const std::span<const Neighbor> all = find_neighbors(pose);
        if (chosen_.size() < all.size()) chosen_.resize(all.size());
        std::size_t count = 0;
        for (const Neighbor& one : all) {
            if (passes(one)) chosen_[count++] = one;
        }
        return std::span(chosen_).first(count);
    }
    /// The mean of a slot over some neighbours. Each actor is queried once, for all sensors.
    Value mean_of(const std::string& slot, std::span<const Neighbor> neighbors);

private:
    /// It is a cell, so that the actors are traced once however many sensors share them.
    struct Cast final : Cell {
        void trace(Tracer& tracer) const override { tracer.mark(actors); }
        std::size_t extra_bytes() const override { return actors.size() * sizeof(void*); }

        std::vector<Actor*> actors;
    };
    /// The cached values of one slot, `width` numbers for each actor.
    struct SlotValues {
        std::size_t width = 0;
        bool is_vector = false;
        std::vector<double> numbers;  ///< NaN for actors not yet queried.
        std::optional<Message> query;
    };

    void query_slot(std::uint32_t index, SlotValues& values) const;

    Director& director_;
    Cast* cast_;
    SensedShapes shapes_;
    geometry::ProximityIndex proximity_;
    std::size_t viewers_ = 0;
    bool has_children_ = false;
    const Actor::Deletions& deletions_;
    std::uint64_t deletions_at_start_;
    std::map<std::string, SlotValues> slot_values_;

    // Only the last query's result is kept: one for each sensor would not fit the processor's cache.
    SensorPose last_pose_;
    std::uint64_t last_deletions_ = 0;
    std::span<const Neighbor> neighbors_;
    std::vector<Neighbor> chosen_;
};

/// Builds indexes on demand, for one moment. Sensors that look for the same actors share an index.
class NeighborCache {
public:
    explicit NeighborCache(Director& director) : director_(director) {}

    const std::shared_ptr<NeighborIndex>& index_for(const Value& wanted, bool with_shapes);

private:
    Director& director_;
    Heap::Pause pause_{director_.heap};
    std::map<std::pair<const Cell*, bool>, std::shared_ptr<NeighborIndex>> indexes_;
};

}  // namespace oscar::classes
