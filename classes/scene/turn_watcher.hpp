#pragma once

#include <span>
#include <unordered_map>

#include "classes/cast/actor.hpp"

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

    const State& state_of(const Actor& actor);

    std::unordered_map<Identity, State> before_;
    std::unordered_map<Identity, State> now_;
    double time_ = 0;
    double interval_ = 0;
};

}  // namespace oscar
