#pragma once

// A joint or a spring in ODE's world, with its limits, motors and dampers.

#include <array>

#include "liaisons/physics/ode/rigid_body.hpp"

struct dxJoint;

namespace oscar::liaisons {

/// A joint's geometry. Points and axes are in world coordinates, with the bodies at `poses`.
struct JointDefinition {
    enum class Kind : std::uint8_t { hinge, slider, ball, universal, fixed, spring };

    Kind kind = Kind::hinge;
    std::array<Pose, 2> poses;
    Vec3 anchor{0};
    Vec3 second_anchor{0};  ///< A spring's other end.
    Vec3 axis{0, 0, 1};
    Vec3 second_axis{1, 0, 0};
    bool lets_bodies_collide = false;

    /// The number of degrees of freedom. A spring has one, its length.
    int dof_count() const { return std::array{1, 1, 3, 2, 0, 1}.at(static_cast<std::size_t>(kind)); }
    bool is_rotational() const { return kind != Kind::slider && kind != Kind::spring; }
    bool operator==(const JointDefinition&) const = default;
};

/// The limits, motor and spring of one degree of freedom. Angles are in radians.
struct JointDrive {
    std::optional<Range> limits;
    std::optional<double> motor_speed;
    double motor_strength = infinity;
    double stiffness = 0;
    double damping = 0;
    double rest = 0;

    bool operator==(const JointDrive&) const = default;
};

struct JointState {
    Vec3 positions{0};  ///< One per degree of freedom. Angles do not wrap.
    Vec3 rates{0};
    Load load;  ///< On the first body, about the anchor.
    double energy = 0;
};

/// One direction in which a joint lets its bodies have no relative motion.
struct JointRow {
    std::array<Load, 2> loads;  ///< What a unit of effort in that direction does to each body.
    double error = 0;           ///< How far they have drifted in it.
};

/// The second body may be null, for the world itself.
class RigidJoint {
public:
    /// `positions` says how many whole turns it has made so far.
    RigidJoint(dxWorld* world, RigidBody& first_body, RigidBody* second_body,
               const JointDefinition& own_definition, const Vec3& positions);
    RigidJoint(const RigidJoint&) = delete;
    RigidJoint& operator=(const RigidJoint&) = delete;
    ~RigidJoint();

    void set_drives(const std::array<JointDrive, 3>& drives);
    /// The longest step with which its springs and dampers stay accurate.
    double max_step() const;
    /// Whether it has a limit or a motor.
    bool is_driven() const;
    /// The present state, carried on for some seconds at the present rates.
    JointState state_after(double seconds) const;
    /// The state at a time in the recorded step.
    JointState state_at(double time) const;

    void measure();
    /// Sets ODE's error reduction and constraint force mixing.
    void set_softness(double erp, double cfm) const;
    std::vector<JointRow> rows() const;
    /// From a body's centre to where the joint holds it.
    Vec3 arm(int body) const;
    /// The greatest force of late, in newtons.
    double tension() const { return tension_; }
    void prepare_step();
    /// Does some of ODE's work for it in the next substep.
    void exert(const std::array<Load, 2>& loads);
    void finish_step(double step);
    void start_recording() { samples_.clear(); }
    void record(double time) { samples_.emplace_back(time, now_); }

    RigidBody& first;
    RigidBody* const second;
    const JointDefinition definition;

private:
    struct Feedback;

    void attach(dxWorld* world);
    void set_parameter(int parameter, double value) const;
    /// The current world position of a point of the definition that is fixed to body 0 or 1.
    Vec3 point_now(int body, const Vec3& point) const;
    /// How far body 0 or 1 has turned since the definition.
    Quat turn_of(int body) const;
    Vec3 axis_now(int dof) const;
    JointState with_energy(JointState state) const;

    dxJoint* ode_ = nullptr;
    dxJoint* motor_ = nullptr;  ///< Drives a ball joint's angles.
    std::unique_ptr<Feedback> feedback_;
    std::array<JointDrive, 3> drives_;
    JointState now_;
    std::vector<std::pair<double, JointState>> samples_;
    Load spring_load_;
    Load exerted_;
    double tension_ = 0;
};

}  // namespace oscar::liaisons
