#pragma once

// A rigid body in ODE's world, with its colliders. It adds what ODE lacks: kinematic paths, interpolation
// within a step, and gyroscopic motion that keeps its energy.

#include <optional>

#include "liaisons/physics/ode/collision_shape.hpp"

struct dxBody;
struct dxGeom;
struct dxSpace;
struct dxWorld;

namespace oscar::liaisons {

class RigidBody;

struct Motion {
    Vec3 velocity{0};          ///< The velocity of the centre of mass.
    Vec3 angular_velocity{0};  ///< In radians a second.

    bool operator==(const Motion&) const = default;
};

/// A force through the centre of mass, and a torque.
struct Load {
    Vec3 force{0};
    Vec3 torque{0};

    Load operator+(const Load& other) const { return {force + other.force, torque + other.torque}; }
    Load operator*(double factor) const { return {force * factor, torque * factor}; }
    bool operator==(const Load&) const = default;
};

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

/// A collision shape in ODE's space.
struct Collider {
    RigidBody* body;
    const CollisionShape* shape;
    dxGeom* geom = nullptr;
    std::shared_ptr<void> data;  ///< Owns the arrays that `geom` points into.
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
    /// The pose that it was last teleported to, or is moving towards.
    const Pose& goal() const { return goal_; }
    Vec3 centre() const;
    Motion motion() const;
    Vec3 velocity_at(const Vec3& point) const;
    /// Interpolates between the start of the last step (0) and its end (1).
    Pose pose_at(double fraction) const;
    Motion motion_at(double fraction) const;
    Bounds bounds() const;
    bool is_asleep() const;
    /// Whether it can hit anything: it is awake, or is following a kinematic path.
    bool is_moving() const;
    bool ignores(const RigidBody& other) const;

    void teleport(const Pose& pose);
    void set_motion(const Motion& motion);
    void add_impulse(const Load& impulse);
    /// Moves a non-dynamic body at constant velocity from its last goal to this one, between these times.
    void move_towards(const Pose& goal, double from_time, double to_time);
    void wake();

    // Called by the simulation.
    void set_pose(const Pose& pose);
    void shift(const Vec3& offset);
    void save_previous_state();
    /// The longest step, in seconds, that keeps the rotation of an anisotropic body accurate.
    double max_step() const;
    void follow_path(double time);
    void prepare_step(double time, double step);
    void finish_step(double step, const Vec3& gravity);
    dxBody* ode() const { return ode_; }

    const std::uint64_t id;
    const BodyDefinition definition;
    BodySettings settings;
    double thickness = infinity;  ///< The thickness of its thinnest shape.
    double bounding_radius = 0;   ///< Measured from the centre of mass.
    int joints = 0;
    bool has_contact = false;  ///< In the present step.
    bool was_shifted = false;

private:
    struct KinematicPath {
        Pose from;
        double from_time = 0;
        Motion motion;
    };

    /// How a body rotates over one step with no torque.
    struct GyroscopicStep {
        Mat3 inertia;  ///< In the world, at the step's start.
        Vec3 momentum;
        Vec3 mean_angular_velocity;
    };

    void begin_gyroscopic_step(double step);
    void update_planes();
    void allow_sleep(bool may_sleep);

    dxBody* ode_;
    std::vector<std::unique_ptr<Collider>> colliders_;
    Vec3 centre_before_{0};
    Quat rotation_before_{1, 0, 0, 0};
    Motion motion_before_;
    bool is_anisotropic_ = false;  ///< Its inertia differs from axis to axis.
    std::optional<GyroscopicStep> gyroscopic_step_;
    double last_speed_ = 0;
    int steps_gaining_speed_ = 0;
    Pose goal_;
    std::optional<KinematicPath> path_;
};

}  // namespace oscar::liaisons
