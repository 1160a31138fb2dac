#pragma once

#include <map>

#include "classes/cast/actor.hpp"
#include "stage/geometry/point_tree.hpp"

namespace oscar {

struct Sighting {
    Actor* actor;
    Vec3 offset;
    double distance;
};

/// Where actors are at one moment. Sensors that look for the same share an index.
class Lookout {
public:
    explicit Lookout(Director& director) : director_(director) {}

    /// Those within `radius` of `place`, but for `viewer`, what it is in and what is in it. `wanted` is a
    /// class, actors, or nil for all.
    void look(const Actor& viewer, const Vec3& place, double radius, const Value& wanted,
              std::vector<Sighting>& seen);

private:
    struct Crowd {
        std::vector<Actor*> actors;
        std::unique_ptr<PointTree> tree;
        bool has_children = false;
    };

    const Crowd& crowd_of(const Value& wanted);

    Director& director_;
    std::map<const Cell*, Crowd> crowds_;
    std::vector<std::uint32_t> found_;
};

// In sensor.cpp.

/// At the start of a tick: all sensors look, and then tell of what has come and gone.
void let_sensors_look(Director& director);
/// A scene is over, and they look whenever they are asked.
void let_sensors_rest(Director& director);

}  // namespace oscar
