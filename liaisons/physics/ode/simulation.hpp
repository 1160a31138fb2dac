#pragma once

// A rigid-body simulation in one Open Dynamics Engine (ODE) world, with a fixed time step that is split into
// substeps as needed. Its results depend on no outside state, and it knows nothing of scripts.

#include <functional>
#include <map>

#include "liaisons/physics/ode/contact_manager.hpp"
#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar::liaisons {

/// Why a simulation cannot go on, and the id of the body most likely to blame.
struct SimulationFailure {
    std::uint64_t body;
    std::string what;  ///< Said of the body, as in "has blown the simulation up".
};

class Simulation {
public:
    struct Settings {
        Vec3 gravity{0};
        double step = 1.0 / 240;  ///< In seconds.
        int iterations = 50;      ///< The iterative solver does at least this many per substep.

        bool operator==(const Settings&) const = default;
    };

    Simulation();
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;
    ~Simulation();

    void configure(const Settings& settings);

    // Lookups return null for an unknown id. Removing a body removes its joints.
    RigidBody* body(std::uint64_t id) const;
    RigidBody& add_body(std::uint64_t id, BodyDefinition definition, const Pose& pose);
    void remove_body(std::uint64_t id);
    RigidJoint* joint(std::uint64_t id) const;
    /// A null `second` is the world. `positions` are the joint's coordinates so far, including whole turns.
    RigidJoint& add_joint(std::uint64_t id, RigidBody& first, RigidBody* second,
                          const JointDefinition& definition, const Vec3& positions);
    void remove_joint(std::uint64_t id);
    /// Call this when something that bodies may rest on has changed.
    void wake_all() { must_wake_ = true; }

    /// Call this when a jointed body has been teleported. Its joints are re-satisfied before the next step.
    void note_teleported(const RigidBody& moved) { teleported_[moved.id] = moved.centre(); }

    /// Takes whole steps until its time is at or just past `goal`. May throw a SimulationFailure.
    void advance_to(double goal);
    double time() const { return start_time_ + static_cast<double>(steps_) * settings_.step; }
    /// Where `when` lies in the last step, from 0 to 1, for interpolating between the last two states.
    double fraction_at(double when) const;
    std::vector<Touch> take_touches() { return contacts_->take_touches(time()); }

    /// Called with the number of bodies before each substep. It may throw to stop a runaway simulation.
    std::function<void(std::int64_t bodies)> on_substep;

private:
    struct Ode;

    int substeps_needed() const;
    double substeps_against_tunnelling() const;
    bool joints_make_small_tree() const;
    void project_joints();
    /// Turns an error inside ODE into a SimulationFailure.
    void guarded(const std::function<void()>& work);
    /// Advances ODE by `length` seconds, with its direct solver if `is_exact`, or else its iterative one.
    void solve(double length, bool uses_direct_solver);
    void take_substep(double time, double length);

    std::unique_ptr<Ode> ode_;
    std::unique_ptr<ContactManager> contacts_;
    std::map<std::uint64_t, std::unique_ptr<RigidBody>> bodies_;
    std::map<std::uint64_t, std::unique_ptr<RigidJoint>> joints_;
    Settings settings_;
    double start_time_ = 0;  ///< The time when the step size last changed. `steps_` counts from then.
    std::int64_t steps_ = 0;
    double last_step_size_ = 1;  ///< The length of the last step, in seconds.
    bool must_wake_ = false;
    /// The centres of the jointed bodies that were teleported since the last step.
    std::map<std::uint64_t, Vec3> teleported_;
    bool is_tree_ = false;  ///< Whether the joints are few and form no loop, as the direct solver needs.
};

}  // namespace oscar::liaisons
