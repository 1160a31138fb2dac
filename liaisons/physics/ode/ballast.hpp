#pragma once

// Ballast for light bodies that bear heavy loads, without which the solver crushes them or shakes them
// apart. It adds no weight, and is a small part of the mass that is borne.

#include <span>

#include "liaisons/physics/ode/contact_manager.hpp"
#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar::liaisons {

class Ballast {
public:
    /// Gives ballast for a substep with these contacts, and the number of iterations that it then needs,
    /// which is within `iterations`.
    int arrange(std::span<const ContactManifold> contacts, std::span<RigidJoint* const> joints,
                const Vec3& gravity, double step, Range iterations);
    /// Takes all ballast off.
    void clear();

private:
    struct Burden {
        double mass_factor = 1;
        double added_inertia = 0;
    };

    int bear_loads(std::span<const ContactManifold> contacts, const Vec3& gravity, Range iterations);
    void steady_links(std::span<RigidJoint* const> joints, double step);

    std::unordered_map<RigidBody*, Burden> burdens_;
};

}  // namespace oscar::liaisons
