#pragma once

#include <map>

#include "classes/cast/actor.hpp"
#include "director/director.hpp"
#include "stage/geometry/point_tree.hpp"

namespace oscar {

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

    /// Of some of them, who are asked only if no sensor has asked them yet.
    Value mean_of(const std::string& slot, const std::vector<std::uint32_t>& some);

    std::vector<Actor*> actors;
    std::unique_ptr<PointTree> tree;
    bool has_children = false;
    std::uint64_t deletions = Actor::deletions;
    std::map<std::string, Answers> answers;
};

struct Sighting {
    Actor* actor;
    std::uint32_t index;  ///< In its crowd.
    Vec3 offset;
    double distance;
};

/// Where actors are at one moment. Sensors that look for the same share an index.
class Lookout {
public:
    explicit Lookout(Director& director) : director_(director) {}

    /// `wanted` is a class, actors, or nil for all.
    Crowd& crowd_of(const Value& wanted);
    /// Adds those within `radius` of `viewer`, but for itself, what it is in and what is in it.
    void look(const Actor& viewer, double radius, const Crowd& crowd, std::vector<Sighting>& seen);

private:
    Director& director_;
    Heap::Pause pause_{director_.heap};
    std::map<const Cell*, Crowd*> crowds_;
    std::vector<std::uint32_t> found_;
};

// In sensor.cpp.

/// At the start of a tick: all sensors look, and then tell of what has come and gone.
void let_sensors_look(Director& director);
/// A scene is over, and they look whenever they are asked.
void let_sensors_rest(Director& director);

}  // namespace oscar
