#pragma once

#include <array>

#include "liaisons/physics/ode/rigid_body.hpp"

struct dxJoint;

namespace oscar {

/// What holds two bodies together. Points and axes are in the world as it was when they had `poses`.
struct JointBuild {
    enum class Kind : std::uint8_t { hinge, slider, ball, universal, fixed, spring };

    Kind kind = Kind::hinge;
    std::array<Pose, 2> poses;
    Vec3 anchor{0};
    Vec3 second_anchor{0};  ///< A spring's other end.
    Vec3 axis{0, 0, 1};
    Vec3 second_axis{1, 0, 0};
    bool lets_bodies_collide = false;

    /// In how many ways it lets them move. A spring's one is its length.
    int freedoms() const { return std::array{1, 1, 3, 2, 0, 1}.at(static_cast<std::size_t>(kind)); }
    bool turns() const { return kind != Kind::slider && kind != Kind::spring; }
    bool operator==(const JointBuild&) const = default;
};

/// What acts on one way of moving. Angles are in radians.
struct Drive {
    std::optional<Range> limits;
    std::optional<double> motor_speed;
    double motor_strength = infinity;
    double stiffness = 0;
    double damping = 0;
    double rest = 0;

    bool operator==(const Drive&) const = default;
};

struct JointState {
    Vec3 positions{0};  ///< One for each freedom. An angle goes on counting past a half turn.
    Vec3 rates{0};
    Load load;  ///< On the first body, about the anchor, as a mean since it was last taken.
    double energy = 0;
};

/// A joint in ODE's world. The second body may be null, for the world itself.
class RigidJoint {
public:
    /// `positions` says how many whole turns it has made so far.
    RigidJoint(dxWorld* world, RigidBody& first_body, RigidBody* second_body, const JointBuild& own_build,
               const Vec3& positions);
    RigidJoint(const RigidJoint&) = delete;
    RigidJoint& operator=(const RigidJoint&) = delete;
    ~RigidJoint();

    void set_drives(const std::array<Drive, 3>& drives);
    /// The longest step with which its springs and dampers stay accurate.
    double longest_step() const;
    /// Between the start of the last step (0) and its end (1).
    JointState take_state(double fraction);

    void measure();
    void remember_state() { before_ = now_; }
    void prepare_step();
    void finish_step(double step);

    RigidBody& first;
    RigidBody* const second;
    const JointBuild build;

private:
    struct Feedback;

    void attach(dxWorld* world);
    void set_parameter(int parameter, double value) const;
    /// A point that was fixed to one of the bodies, as it is now.
    Vec3 point_now(int body, const Vec3& point) const;
    Vec3 axis_now(int freedom) const;

    dxJoint* ode_ = nullptr;
    dxJoint* motor_ = nullptr;  ///< Drives a ball joint's angles.
    std::unique_ptr<Feedback> feedback_;
    std::array<Drive, 3> drives_;
    JointState now_;
    JointState before_;
    Load spring_load_;
    Load impulse_;
    double seconds_summed_ = 0;
};

}  // namespace oscar
