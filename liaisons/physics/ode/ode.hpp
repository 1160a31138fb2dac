#pragma once

// Conversions between ODE's arrays and our vectors. Only the source files in this folder include it.

#include <ode/ode.h>

#include <array>

#include "base/math.hpp"

// ODE's arrays and ours. Only the source files beside this include it.

namespace oscar::liaisons {

inline Vec3 from_ode(const dReal* vector) {
    return {vector[0], vector[1], vector[2]};
}

inline Quat rotation_from_ode(const dReal* quaternion) {
    return {quaternion[0], quaternion[1], quaternion[2], quaternion[3]};
}

inline std::array<dReal, 4> to_ode(const Quat& rotation) {
    return {rotation.w, rotation.x, rotation.y, rotation.z};
}

inline void to_ode(const Vec3& vector, dReal* target) {
    for (int axis = 0; axis < 3; ++axis) target[axis] = vector[axis];
}

/// For the many functions of ODE that end in x, y and z.
inline void with_xyz(auto function, auto subject, const Vec3& vector) {
    function(subject, vector.x, vector.y, vector.z);
}

}  // namespace oscar::liaisons
