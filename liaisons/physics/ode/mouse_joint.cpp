#include "liaisons/physics/ode/mouse_joint.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace oscar::liaisons {
namespace {

/// In radians a second. A body then lags by 50 ms, and sags by under 1 cm under its weight.
constexpr double spring_frequency = 40;
/// How fast the spin of a jointed body dies away, so that it does not whirl round the pointer.
constexpr double spin_damping = 8;

/// The velocity that a point of a body gains from an impulse there.
Mat3 mobility_at(const RigidBody& body, const Vec3& arm) {
    Mat3 mobility;
    for (int axis = 0; axis < 3; ++axis) {
        const Vec3 impulse = Mat3(1)[axis];
        const Motion gain = body.response_to({impulse, glm::cross(arm, impulse)});
        mobility[axis] = gain.velocity + glm::cross(gain.angular_velocity, arm);
    }
    return mobility;
}

/// From its centre of mass to where the spring pulls.
Vec3 arm_of(const MouseJoint& joint) {
    return joint.body->joints > 0 ? joint.body->pose() * joint.point - joint.body->centre() : Vec3(0);
}

/// The angular acceleration with which the hand steadies the body.
Vec3 steadying(const MouseJoint& joint, double step) {
    const Vec3 spin = joint.body->motion().angular_velocity;
    if (joint.body->joints > 0) return -spin * spin_damping / (1 + step * spin_damping);
    const Vec3 turn = rotation_vector_between(joint.body->pose().rotation, joint.first_rotation);
    const double damping = spring_frequency * (2 + step * spring_frequency);
    return (spring_frequency * spring_frequency * turn - damping * spin) / (1 + step * damping);
}

}  // namespace

void MouseJoint::weigh(std::span<RigidJoint* const> joints) {
    std::unordered_multimap<const RigidBody*, const RigidBody*> neighbours;
    for (const RigidJoint* joint : joints) {
        if (joint->second == nullptr) continue;
        neighbours.emplace(&joint->first, joint->second);
        neighbours.emplace(joint->second, &joint->first);
    }
    towed_mass = 0;
    std::unordered_set<const RigidBody*> seen{body};
    for (std::vector<const RigidBody*> left{body}; !left.empty();) {
        const RigidBody* one = left.back();
        left.pop_back();
        towed_mass += one->definition.mass.mass;
        for (auto [next, end] = neighbours.equal_range(one); next != end; ++next) {
            if (next->second->definition.is_dynamic && seen.insert(next->second).second)
                left.push_back(next->second);
        }
    }
}

double MouseJoint::max_step() const {
    constexpr double shortest = 1.0 / 7680;  // so that a light handle on a heavy load still keeps real time
    const Mat3 mobility = mobility_at(*body, arm_of(*this));
    const double most = std::max({mobility[0][0], mobility[1][1], mobility[2][2]});
    return std::max(0.5 / (2 * spring_frequency * towed_mass * most), shortest);
}

void MouseJoint::pull(double time, double step) const {
    const double fraction = std::clamp((time + step - times.low) / (times.high - times.low), 0.0, 1.0);
    const Vec3 arm = arm_of(*this);
    const Vec3 held =
        body->centre() + (body->joints > 0 ? arm : first_rotation * (point - body->definition.mass.centre));
    const double stiffness = towed_mass * spring_frequency * spring_frequency;
    const double damping = 2 * towed_mass * spring_frequency + step * stiffness;
    // It is the force at the end of the substep, which is stable however light the body is.
    Vec3 force = glm::inverse(Mat3(1) + step * damping * mobility_at(*body, arm)) *
                 (stiffness * (glm::mix(from, to, fraction) - held) -
                  damping * body->velocity_at(body->centre() + arm));
    // A hundred times the weight, or what a large body needs to be a size behind.
    const double limit = max_force.value_or(std::max(towed_mass * 981, stiffness * body->bounding_radius));
    if (const double size = glm::length(force); size > limit) force *= limit / size;
    const Vec3 torque = body->inertia.momentum(body->pose().rotation, steadying(*this, step));
    body->wake();
    body->add_load({force, glm::cross(arm, force) + torque});
}

}  // namespace oscar::liaisons
