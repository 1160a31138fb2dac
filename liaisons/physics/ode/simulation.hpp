#pragma once

// A rigid-body simulation in one Open Dynamics Engine (ODE) world, with a fixed time step that is split into
// substeps as needed, and at impacts. Its results depend on no outside state, and it knows nothing of
// scripts. stepping.cpp has the steps.

#include <functional>
#include <map>

#include "liaisons/physics/ode/ballast.hpp"
#include "liaisons/physics/ode/force_integrator.hpp"
#include "liaisons/physics/ode/impacts.hpp"
#include "liaisons/physics/ode/joint_presolver.hpp"
#include "liaisons/physics/ode/mouse_joint.hpp"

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

    /// Replaces the forces that change within a step. Call it whenever one of their bodies has been removed.
    void set_varying_loads(VaryingLoads loads) { integrator_.loads = std::move(loads); }
    /// Whether a body, a joint or gravity was found changed by `advance_to`, since the last call.
    bool take_changes();

    /// Takes whole steps until its time is at or just past `goal`, and records the last. How many calls lead
    /// there makes no difference. May throw a SimulationFailure.
    void advance_to(double goal);
    /// Finds the forces with which the bodies would begin to move, and records them. It spoils their poses.
    void measure_forces();
    double time() const { return start_time_ + static_cast<double>(steps_) * settings_.step; }

    // These are for a time in the recorded step or, while varying loads are evaluated, for the time of that.
    BodyState state_of(const RigidBody& body, double when) const;
    JointState state_of(const RigidJoint& joint, double when) const;
    std::span<const Touch> bearing_at(double when) const;
    std::vector<Touch> take_touches(double when);

    /// Set it anew whenever its body has been removed.
    std::optional<MouseJoint> mouse_joint;
    /// Called with the number of bodies before each substep. It may throw to stop a runaway simulation.
    std::function<void(std::int64_t bodies)> on_substep;

private:
    struct Ode;
    static constexpr double time_epsilon = 1e-9;

    /// Brings the lists of bodies and joints up to date, and all that follows from them.
    void take_stock();
    void plan_substeps();
    bool joints_make_small_tree() const;
    void project_joints();
    /// Turns an error inside ODE into a SimulationFailure.
    void guarded(const std::function<void()>& work);
    /// Advances ODE by `length` seconds, with its direct solver if `iterations` is 0.
    void solve(double length, int iterations);
    /// `erp` is the part of their drift that joints and contacts undo in a substep of this length.
    void set_softness(double erp, double length);
    /// The fewest and the most that a solution may take.
    Range iteration_range() const;
    double solve_impact(std::span<const ContactManifold> contacts);
    void prepare_contacts();
    void move_bodies(double length, double erp);
    /// Gives the seconds that have passed: it ends early at an impact.
    double take_substep(double longest);
    void take_step(bool is_recorded);
    void record(double when);
    /// Sinks the bodies a hair into what they stand on, so that rounding does not decide which corners touch.
    void press_down();
    double now() const { return time() + seconds_into_step_; }

    std::unique_ptr<Ode> ode_;
    std::unique_ptr<ContactManager> contacts_;
    std::map<std::uint64_t, std::unique_ptr<RigidBody>> bodies_;
    std::map<std::uint64_t, std::unique_ptr<RigidJoint>> joints_;
    std::vector<RigidBody*> body_list_;
    std::vector<RigidJoint*> joint_list_;
    TouchLog touches_;
    std::optional<Impacts> impacts_;
    ForceIntegrator integrator_;
    JointPresolver presolver_;
    Ballast ballast_;
    std::vector<ContactManifold> passing_pairs_;
    Settings settings_;
    double start_time_ = 0;  ///< The time when the step size last changed. `steps_` counts from then.
    std::int64_t steps_ = 0;
    double seconds_into_step_ = 0;
    double substep_ = 1;  ///< The planned length of one, in seconds.
    bool must_wake_ = false;
    bool was_changed_ = true;  ///< Since `take_changes`.
    bool has_new_members_ = true;
    bool has_fresh_contacts_ = false;
    /// The centres of the jointed bodies that were teleported since the last step.
    std::map<std::uint64_t, Vec3> teleported_;
    bool is_tree_ = false;  ///< Whether the joints are few and form no loop, as the direct solver needs.
};

}  // namespace oscar::liaisons
