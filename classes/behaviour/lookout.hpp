#pragma once

#include <map>

#include "classes/cast/actor.hpp"
#include "director/director.hpp"
#include "geometry/meshes/point_tree.hpp"

namespace oscar {

struct Sighting {
    Actor* actor;
    std::uint32_t index;  ///< In its crowd.
    Vec3 offset;
    double distance;
};

/// Where a sensor stands.
struct Viewpoint {
    const Actor* viewer = nullptr;
    Vec3 place{0};
    double radius = 0;
    bool is_child = false;

    bool operator==(const Viewpoint&) const = default;
};

/// The actors that some sensors look for, at one moment.
struct Crowd final : Cell {
    /// The numbers in one slot, of those that have been asked for it.
    struct Answers {
        std::size_t width = 0;
        bool is_vector = false;
        std::vector<double> numbers;  ///< NaN for the others.
    };

    void trace(Tracer& tracer) const override { tracer.mark(actors); }
    std::size_t extra_bytes() const override { return actors.size() * 100; }

    /// But for the viewer, what it is in and what is in it. The result lasts until the next call.
    const std::vector<Sighting>& seen_from(const Viewpoint& view);
    /// Of some of them, who are asked only if no sensor has asked them yet.
    Value mean_of(const std::string& slot, const std::vector<std::uint32_t>& some);

    std::vector<Actor*> actors;
    std::unique_ptr<PointTree> tree;
    bool has_children = false;
    std::uint64_t deletions = Actor::deletions;
    std::map<std::string, Answers> answers;

private:
    // Only the last answer is kept. One for each sensor would not stay in the processor's cache.
    Viewpoint last_view_;
    std::vector<Sighting> seen_;
    std::vector<std::uint32_t> found_;
};

/// Where actors are at one moment. Sensors that look for the same share an index.
class Lookout {
public:
    explicit Lookout(Director& director) : director_(director) {}

    /// `wanted` is a class, actors, or nil for all.
    Crowd& crowd_of(const Value& wanted);

private:
    Director& director_;
    Heap::Pause pause_{director_.heap};
    std::map<const Cell*, Crowd*> crowds_;
};

}  // namespace oscar
