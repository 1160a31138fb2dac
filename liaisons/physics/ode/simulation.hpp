#pragma once

// One ODE world, stepped at a fixed rate with substeps. Its results depend on no outside state, and it knows
// nothing of scripts.

#include <functional>
#include <map>

#include "liaisons/physics/ode/contact_manager.hpp"
#include "liaisons/physics/ode/rigid_joint.hpp"

namespace oscar::liaisons {

/// Why a simulation cannot go on, and the body that it concerns most.
struct SimulationFailure {
    std::uint64_t body;
    std::string what;
};

class Simulation {
public:
    struct Settings {
        Vec3 gravity{0};
        double step = 1.0 / 240;

        int iterations = 50;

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
    RigidJoint& add_joint(std::uint64_t id, RigidBody& first, RigidBody* second,
                          const JointDefinition& definition, const Vec3& positions);
    void remove_joint(std::uint64_t id);
    /// Call this when something that bodies may rest on has changed.
    void wake_all() { must_wake_ = true; }

    /// Call this when a jointed body has been teleported. Its joints are closed again before the next step.
    void note_teleported(const RigidBody& moved) { teleported_[moved.id] = moved.centre(); }

    /// Takes whole steps until its time is at or just past `goal`. Throws a SimulationFailure.
    void advance_to(double goal);
    double time() const { return start_time_ + static_cast<double>(steps_) * settings_.step; }
    /// Where `when` lies in the last step, from 0 to 1.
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
    void solve(double length, bool is_exact);
    void take_substep(double time, double length);

    std::unique_ptr<Ode> ode_;
    std::unique_ptr<ContactManager> contacts_;
    std::map<std::uint64_t, std::unique_ptr<RigidBody>> bodies_;
    std::map<std::uint64_t, std::unique_ptr<RigidJoint>> joints_;
    Settings settings_;
    double start_time_ = 0;  ///< The time when the step last changed.
    std::int64_t steps_ = 0;
    double last_step_ = 1;
    bool must_wake_ = false;
    /// The centres of the jointed bodies that were teleported since the last step.
    std::map<std::uint64_t, Vec3> teleported_;
    bool is_tree_ = false;
};

}  // namespace oscar::liaisons
