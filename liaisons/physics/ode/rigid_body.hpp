#pragma once

// A rigid body in ODE's world, with its colliders. It adds what ODE lacks: kinematic paths, interpolation
// within a step, and gyroscopic motion that keeps its energy.

#include <optional>

#include "liaisons/physics/ode/collider.hpp"
#include "liaisons/physics/ode/kinematic_path.hpp"
#include "liaisons/physics/ode/motion.hpp"
#include "liaisons/physics/ode/shape_mass.hpp"

struct dxBody;
struct dxWorld;

namespace oscar::liaisons {

/// The properties that cannot change without recreating the body.
struct BodyDefinition {
    std::vector<CollisionShape> shapes;
    bool is_dynamic = false;
    MassProperties mass;  ///< Used only if the body is dynamic.

    bool operator==(const BodyDefinition&) const = default;
};

/// The properties that can change at any time. An unset one is taken from the other body of a contact.
struct BodySettings {
    std::optional<double> friction;
    std::optional<double> rolling_friction;
    std::optional<double> bounce;
    double damping = 0;
    double angular_damping = 0;
    bool may_sleep = true;
    std::string group;
    std::vector<std::string> ignored_groups;
    Load load;

    bool operator==(const BodySettings&) const = default;
};

/// A body in ODE's world. Its pose is that of its actor, whose origin need not be its centre of mass.
class RigidBody {
public:
    RigidBody(dxWorld* world, dxSpace* space, std::uint64_t own_id, BodyDefinition own_definition,
              const Pose& pose);
    RigidBody(const RigidBody&) = delete;
    RigidBody& operator=(const RigidBody&) = delete;
    ~RigidBody();

    Pose pose() const;
    Pose pose_in(const BodyState& state) const;
    /// The pose that it was last teleported to, or is moving towards.
    const Pose& goal() const { return goal_; }
    Vec3 centre() const;
    Motion motion() const;
    BodyState state() const;
    Vec3 velocity_at(const Vec3& point) const;
    /// Its state at a time on its kinematic path or in the recorded step; otherwise its present one.
    BodyState state_at(double time) const;
    Bounds bounds() const;
    /// Null unless it has just one.
    const Collider* only_collider() const { return colliders_.size() == 1 ? colliders_[0].get() : nullptr; }
    /// Its one collider, if that is a sphere round its centre.
    const Collider* as_sphere() const;
    /// A simulation has blown up long before a body is not, and ODE still copes with it.
    bool is_sane() const;
    bool is_asleep() const;
    /// Whether it can hit anything: it is awake, or is following a kinematic path.
    bool is_moving() const;
    bool ignores(const RigidBody& other) const;

    void teleport(const Pose& pose);
    void set_motion(const Motion& motion);
    void add_impulse(const Load& impulse);
    /// Moves a non-dynamic body from its last goal through these poses, which take equal parts of the time.
    void move_through(std::span<const Pose> poses, double from_time, double to_time);
    void wake();

    // Called by the simulation.
    void set_pose(const Pose& pose);
    void set_state(const BodyState& state);
    void set_velocities(const Motion& motion);
    void shift(const Vec3& offset);
    /// Adds to the load of the next substep.
    void add_load(const Load& load) const;
    /// What the next substep would give it, if nothing held it. The spin is that of its solver's inertia.
    Motion unhindered_motion(double step, const Vec3& gravity) const;
    /// The change of motion that the solver gets from an impulse.
    Motion response_to(const Load& impulse) const;
    /// Makes it seem heavier to the solver, and harder to turn. Its weight stays the same.
    void set_ballast(double mass_factor, double added_inertia);
    /// The longest step, in seconds, that keeps the rotation of an anisotropic body accurate.
    double max_step() const;
    void follow_path(double time, double step);
    void prepare_step(double step);
    /// Once all loads are added: notes the acceleration that they give.
    void note_acceleration(const Vec3& gravity);
    void finish_step(double step);
    /// Replaces the outcome of the last substep, with that of a better integrator.
    void end_step_at(const BodyState& state);
    /// The last substep.
    const Leg& leg() const { return leg_; }
    /// Puts it where it was at a fraction of the last substep.
    void go_back_to(double fraction);
    void start_recording() { samples_.clear(); }
    void record(double time);
    dxBody* ode() const { return ode_; }

    const std::uint64_t id;
    const BodyDefinition definition;
    const Inertia inertia;
    BodySettings settings;
    double thickness = infinity;  ///< The thickness of its thinnest shape.
    double bounding_radius = 0;   ///< Measured from the centre of mass.
    int joints = 0;
    bool was_changed = true;  ///< From outside, since the simulation last looked.
    /// Where an integrator supposes it to be, while that asks for forces.
    std::optional<BodyState> trial;

    // Of the present substep.
    bool is_touching = false;
    bool is_pressed = false;
    bool was_shifted = false;
    /// How far a kinematic body was put on, because its path changed within a step that was already taken.
    Vec3 leap{0};
    Vec3 free_acceleration{0};  ///< From gravity, loads and springs.

private:
    struct Sample {
        double time;
        BodyState state;
        Course course;  ///< From the sample before.
    };

    void update_planes();
    void allow_sleep(bool may_sleep);
    void set_solver_mass();

    dxBody* ode_;
    std::vector<std::unique_ptr<Collider>> colliders_;
    Leg leg_;
    std::vector<Sample> samples_;
    /// The spin with which it began the substep, and the mean that ODE was given in its place.
    std::optional<std::pair<Vec3, Vec3>> gyroscopic_spins_;
    double mass_factor_ = 1;
    double added_inertia_ = 0;
    Mat3 inverse_solver_inertia_{0};
    double last_speed_ = 0;
    int steps_gaining_speed_ = 0;
    Pose goal_;
    std::optional<KinematicPath> path_;
};

}  // namespace oscar::liaisons
