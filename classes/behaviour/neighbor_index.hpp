#pragma once

// Neighbour searches for sensors: spatial indexes of actors, shared among the sensors of one tick.

#include <map>

#include "classes/cast/actor.hpp"
#include "director/director.hpp"
#include "geometry/meshes/point_tree.hpp"

namespace oscar::classes {

struct Neighbor {
    Actor* actor;
    std::uint32_t index;  ///< Into NeighborIndex::actors.
    Vec3 offset;
    double distance;
};

/// The actor that carries a sensor, its world position and the sensor's range.
struct SensorPose {
    const Actor* viewer = nullptr;
    Vec3 position{0};
    double radius = 0;
    bool has_parent = false;

    bool operator==(const SensorPose&) const = default;
};

/// A spatial index of the actors that one or more sensors look for, at one moment.
struct NeighborIndex final : Cell {
    /// The cached values of one slot, `width` numbers for each actor.
    struct SlotValues {
        std::size_t width = 0;
        bool is_vector = false;
        std::vector<double> numbers;  ///< NaN for actors not yet queried.
    };

    void trace(Tracer& tracer) const override { tracer.mark(actors); }
    std::size_t extra_bytes() const override { return actors.size() * 100; }

    /// The actors in range, except the viewer, its ancestors and its descendants. Valid until the next call.
    const std::vector<Neighbor>& find_neighbors(const SensorPose& pose);
    /// The mean of a slot over the actors at `indices`. Each actor is queried once, for all sensors.
    Value mean_of(const std::string& slot, const std::vector<std::uint32_t>& indices);

    std::vector<Actor*> actors;
    std::unique_ptr<geometry::PointTree> tree;
    bool has_children = false;
    std::uint64_t deletions = 0;  ///< The count of deleted actors when the index was built.
    std::map<std::string, SlotValues> slot_values;

private:
    // Only the last query's result is kept: one for each sensor would not fit the processor's cache.
    SensorPose last_pose_;
    std::vector<Neighbor> neighbors_;
    std::vector<std::uint32_t> found_;
};

/// Builds indexes on demand, for one moment. Sensors that look for the same actors share an index.
class NeighborCache {
public:
    explicit NeighborCache(Director& director) : director_(director) {}

    /// `wanted` is a class, actors, or nil for all.
    NeighborIndex& index_for(const Value& wanted);

private:
    Director& director_;
    Heap::Pause pause_{director_.heap};
    std::map<const Cell*, NeighborIndex*> indexes_;
};

}  // namespace oscar::classes
