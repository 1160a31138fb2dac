#pragma once

// Pulls a point of a dynamic body after the pointer, by a critically damped spring. Being only a force, it
// takes the body through no wall and breaks no joint, and a body that is let go keeps its speed.
// A jointed body may turn about that point, as a door must. A loose one is carried as it was picked up.

#include <span>

#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar::liaisons {

struct MouseJoint {
    /// Call this when the bodies or the joints may have changed.
    void weigh(std::span<RigidJoint* const> joints);
    /// The longest substep, in seconds, in which the spring has most of its strength.
    double max_step() const;
    /// Adds its load for the substep that begins at `time`.
    void pull(double time, double step) const;

    RigidBody* body = nullptr;
    Vec3 point{0};  ///< In the body's frame.
    Quat first_rotation{1, 0, 0, 0};
    /// The goal goes evenly from one place to the other between the two times.
    Vec3 from{0};
    Vec3 to{0};
    Range times;
    std::optional<double> max_force;
    double towed_mass = 0;  ///< That of the body and of all that is jointed to it.
};

}  // namespace oscar::liaisons
