#pragma once

// Looks along the bodies' paths over the next step, for what could pass through or past each other unseen.

#include "liaisons/physics/ode/contact_manager.hpp"

namespace oscar::liaisons {

struct SweepResult {
    /// With this many, two bodies close by less than their thicknesses in each substep.
    double substeps = 1;
    /// Spheres, or parallel prisms, that come near each other. They may graze between the ends of a substep.
    std::vector<ContactManifold> passing_pairs;
};

SweepResult sweep(std::span<RigidBody* const> bodies, const ContactManager& contacts, double step,
                  bool wants_grazes);

}  // namespace oscar::liaisons
