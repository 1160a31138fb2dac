#pragma once

// The forces that must be worked out within a step: FORCEs, and a body's `force~` and `torque~` where they
// follow from the state of the world. To work a binding out, the slots are made to show a trial state.

#include "director/slots/binding_engine.hpp"
#include "liaisons/physics/forces.hpp"
#include "liaisons/physics/ode/simulation.hpp"

namespace oscar::liaisons {

class VaryingForces {
public:
    /// The slots that change within a tick.
    struct Display {
        std::function<std::vector<const SlotBase*>()> state_slots;
        std::function<void(double time)> show_state;
        const SlotBase* scene_time;
        std::function<void(double time)> show_scene_time;
    };

    VaryingForces(Director& director, Display display) : director_(director), display_(std::move(display)) {}

    /// Looks at what acts on these bodies in the coming tick.
    void survey(const std::vector<Body*>& bodies);
    /// Whether the body's `force` and `torque` are among the varying loads.
    bool has_load_of(const Body& body) const { return !bound_.empty() && body.has_bound_load(); }
    bool disturbs(const Body& body) const;
    /// For the simulation, once that has the bodies.
    VaryingLoads loads_in(const Simulation& simulation);

private:
    struct Field {
        const Force* force;
        std::vector<Body*> bodies;
        std::vector<MassPoint> points;
        std::vector<const RigidBody*> rigids;
        std::vector<std::optional<std::size_t>> loads;  ///< The index of each one's load, if it is dynamic.
    };

    /// Follows the bindings of these slots. True if they read something that is not being shown yet.
    bool note_inputs(const std::vector<DependencyNode*>& reads);
    void evaluate(const Simulation& simulation, double time, std::span<Load> loads);
    static void add_field(Field& field, const Simulation& simulation, double time, std::span<Load> loads);

    Director& director_;
    Display display_;
    std::vector<Body*> bound_;  ///< Their loads come first.
    std::vector<Field> fields_;
    std::unordered_set<const Body*> disturbed_;
    std::vector<const DependencyNode*> last_inputs_;
    bool reads_state_ = false;
    bool reads_scene_time_ = false;
};

}  // namespace oscar::liaisons
