#include "liaisons/physics/ode/motion.hpp"

#include <cmath>

#include "geometry/meshes/principal_axes.hpp"

namespace oscar::liaisons {

Vec3 rotation_vector_between(const Quat& from, const Quat& to) {
    Quat relative = to * glm::conjugate(from);
    if (relative.w < 0) relative = -relative;
    const Vec3 half_sine(relative.x, relative.y, relative.z);
    const double length = glm::length(half_sine);
    return length > 0 ? half_sine * (2 * std::atan2(length, relative.w) / length) : Vec3(0);
}

Quat rotated(const Quat& rotation, const Vec3& rotation_vector) {
    const double radians = glm::length(rotation_vector);
    return radians > 0 ? glm::normalize(glm::angleAxis(radians, rotation_vector / radians) * rotation)
                       : rotation;
}

Inertia::Inertia(const Mat3& tensor)
    : tensor_(tensor), least_moment_(geometry::principal_axes(tensor).values.z) {
    const Mat3 uneven = tensor - Mat3(tensor[0][0]);
    is_isotropic_ =
        glm::length(uneven[0]) + glm::length(uneven[1]) + glm::length(uneven[2]) <= 1e-9 * tensor[0][0];
    if (tensor[0][0] > 0) inverse_ = glm::inverse(tensor);
}

Vec3 Inertia::mean_spin(const Quat& rotation, const Vec3& spin, double seconds) const {
    constexpr int refinements = 8;
    if (is_isotropic_ || !(glm::length(spin) > 0) || seconds * glm::length(spin) > 1) return spin;
    const Vec3 own = spin * rotation;
    Vec3 mean = own;
    for (int i = 0; i < refinements; ++i) {
        const double rate = glm::length(mean);
        mean = own + std::tan(seconds * rate / 2) / rate * (inverse_ * glm::cross(tensor_ * mean, mean));
    }
    // No real body has an inertia for which that diverges.
    return glm::distance(mean, own) < glm::length(own) ? rotation * mean : spin;
}

BodyState Leg::at(double fraction, const Inertia& inertia) const {
    if (fraction >= 1) return to;
    const double f = fraction;
    const Vec3 chord = to.centre - from.centre;
    const Vec3 gain = to.motion.velocity - from.motion.velocity;
    BodyState state{from.centre + f * chord, from.rotation, {from.motion.velocity + f * gain}};
    if (course != Course::straight) state.centre -= f * (1 - f) * seconds / 2 * gain;
    if (course == Course::curve) {
        // Hermite's cubic.
        const Vec3 excess = chord / seconds - (from.motion.velocity + to.motion.velocity) / 2.0;
        state.centre += f * (1 - f) * (2 * f - 1) * seconds * excess;
        state.motion.velocity += 6 * f * (1 - f) * excess;
    }

    // It tumbles as with no torque, and then turns by a part of what the torque added.
    const auto tumbled = [&](double time) {
        return rotated(from.rotation,
                       time * inertia.mean_spin(from.rotation, from.motion.angular_velocity, time));
    };
    const Vec3 added = rotation_vector_between(tumbled(seconds), to.rotation);
    if (to.rotation != from.rotation)
        state.rotation = rotated(tumbled(f * seconds), (course == Course::curve ? f * f : f) * added);
    state.motion.angular_velocity =
        inertia.is_isotropic()
            ? glm::mix(from.motion.angular_velocity, to.motion.angular_velocity, f)
            : inertia.spin(state.rotation,
                           glm::mix(inertia.momentum(from.rotation, from.motion.angular_velocity),
                                    inertia.momentum(to.rotation, to.motion.angular_velocity), f));
    return state;
}

}  // namespace oscar::liaisons
