#pragma once

// The state of a rigid body, and how it changes between two steps.

#include "base/math.hpp"

namespace oscar::liaisons {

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

struct BodyState {
    Vec3 centre{0};
    Quat rotation{1, 0, 0, 0};
    Motion motion;
};

/// The rotation from one orientation to another, as an axis whose length is the angle in radians.
Vec3 rotation_vector_between(const Quat& from, const Quat& to);
Quat rotated(const Quat& rotation, const Vec3& rotation_vector);

/// A body's inertia along its own axes.
class Inertia {
public:
    explicit Inertia(const Mat3& tensor);

    /// Whether it is the same about every axis.
    bool is_isotropic() const { return is_isotropic_; }
    double least_moment() const { return least_moment_; }
    Vec3 momentum(const Quat& rotation, const Vec3& spin) const {
        return rotation * (tensor_ * (spin * rotation));
    }
    Vec3 spin(const Quat& rotation, const Vec3& momentum) const {
        return rotation * (inverse_ * (momentum * rotation));
    }
    /// The mean spin of Euler's equations with no torque, by the midpoint rule, which keeps the energy.
    Vec3 mean_spin(const Quat& rotation, const Vec3& spin, double seconds) const;

private:
    Mat3 tensor_;
    Mat3 inverse_{0};
    double least_moment_;
    bool is_isotropic_;
};

/// How a body's centre went from one state to the next.
enum class Course : std::uint8_t {
    straight,  ///< Held by contacts or joints, at the velocity that ODE gave it.
    parabola,  ///< Free, under a constant force.
    curve,     ///< Free, under a force that varies.
};

/// A stretch of a body's motion with no impact in it.
struct Leg {
    BodyState from;
    BodyState to;
    double seconds = 0;
    Course course = Course::straight;

    BodyState at(double fraction, const Inertia& inertia) const;
};

}  // namespace oscar::liaisons
