#pragma once

// Reconstructs the path that actors have taken since the previous shot, where two poses cannot tell it: a
// wheel may have gone round twice.

#include <map>
#include <span>
#include <unordered_map>

#include "classes/cast/inheritance.hpp"

namespace oscar::classes {

class MotionPathTracker {
public:
    void start_shot(double time);
    /// `instances` are the actor's in this shot.
    void add_motion_paths(const Actor& actor, std::span<Instance> instances);

private:
    struct State {
        Vec3 position;
        Actor::Rotation rotation;
        Vec3 spin{0};  ///< Rotation vector since the last shot, in the parent's axes, in degrees.
    };

    /// Totals over an actor and its ancestors.
    struct ChainRotation {
        double degrees = 0;
        int actors = 0;
        bool is_drawn_elsewhere = false;
    };

    const State& state_of(const Actor& actor);
    ChainRotation chain_rotation_of(const Actor& actor);
    /// The actor's world transforms at the ends of all segments of its path but the last.
    std::vector<Mat4> path_of(const Actor& actor, int segments);

    std::unordered_map<Identity, State> before_;
    std::unordered_map<Identity, State> now_;
    Inheritance<ChainRotation> chain_rotations_;
    std::map<int, Inheritance<std::vector<Mat4>>> paths_;  ///< By the number of segments.
    double time_ = 0;
    double interval_ = 0;
};

}  // namespace oscar::classes
