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
    Load load;  ///< On the first body, about the anchor, averaged since the last `take_state`.
    double energy = 0;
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
    /// The state, interpolated between the start of the last step (0) and its end (1). Resets the load's
    /// average.
    JointState take_state(double fraction);

    void measure();
    void save_previous_state() { before_ = now_; }
    void prepare_step();
    void finish_step(double step);

    RigidBody& first;
    RigidBody* const second;
    const JointDefinition definition;

private:
    struct Feedback;

    void attach(dxWorld* world);
    void set_parameter(int parameter, double value) const;
    /// The current world position of a point of the definition that is fixed to body 0 or 1.
    Vec3 point_now(int body, const Vec3& point) const;
    Vec3 axis_now(int dof) const;

    dxJoint* ode_ = nullptr;
    dxJoint* motor_ = nullptr;  ///< Drives a ball joint's angles.
    std::unique_ptr<Feedback> feedback_;
    std::array<JointDrive, 3> drives_;
    JointState now_;
    JointState before_;
    Load spring_load_;
    Load impulse_;
    double seconds_summed_ = 0;
};

}  // namespace oscar::liaisons
