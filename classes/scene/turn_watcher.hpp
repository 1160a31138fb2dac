#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "classes/cast/inheritance.hpp"

namespace oscar {

/// Works out the way that actors have taken since the shot before, where two poses cannot tell it: a wheel
/// may have gone round twice.
class TurnWatcher {
public:
    void start_shot(double time);
    /// `instances` are the actor's in this shot.
    void add_ways(const Actor& actor, std::span<Instance> instances);

private:
    struct State {
        Vec3 position;
        Actor::Rotation rotation;
        Vec3 spin{0};  ///< The turn that led to it, about axes of its parent's, in degrees.
    };

    /// Of an actor and all above it.
    struct Turning {
        double degrees = 0;
        int actors = 0;
        bool is_drawn_elsewhere = false;
    };

    const State& state_of(const Actor& actor);
    Turning turning_of(const Actor& actor);
    /// Its transforms to the world at the ends of all legs of its way but the last.
    std::vector<Mat4> way_of(const Actor& actor, int legs);

    std::unordered_map<Identity, State> before_;
    std::unordered_map<Identity, State> now_;
    Inheritance<Turning> turnings_;
    std::map<int, Inheritance<std::vector<Mat4>>> ways_;  ///< By the number of legs.
    double time_ = 0;
    double interval_ = 0;
};

}  // namespace oscar
