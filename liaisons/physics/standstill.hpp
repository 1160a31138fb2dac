#pragma once

// The forces of contacts and joints in a world whose time stands still, as it does before the first step.
// They are measured in a simulation of its own, which changes nothing in the scene.

#include "liaisons/physics/contact.hpp"
#include "liaisons/physics/joint.hpp"
#include "liaisons/physics/ode/simulation.hpp"

namespace oscar::liaisons {

struct Standstill {
    std::vector<ActorTouch> touches;
    std::vector<std::pair<Joint*, Load>> joint_loads;
    /// They keep their collision meshes in the cache, for the simulation that follows.
    std::vector<BodyDefinition> definitions;

    /// Empty if the scene cannot be simulated as it is, which the next step will say.
    static Standstill of(const classes::Scene& scene, const Simulation::Settings& settings, double time);
};

}  // namespace oscar::liaisons
