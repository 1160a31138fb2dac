#include "geometry/chemistry/superposition.hpp"

#include "geometry/meshes/principal_axes.hpp"

namespace oscar::geometry {

Mat3 kabsch_rotation(const Mat3& covariance) {
    const auto [values, axes] = principal_axes(glm::transpose(covariance) * covariance);
    if (!(values[0] > 0)) return Mat3(1);
    const Vec3 first = glm::normalize(covariance * axes[0]);
    // Atoms in a line leave the turn about that line open.
    if (values[1] < 1e-12 * values[0]) return glm::mat3_cast(rotation_between(axes[0], first));
    const Vec3 second = glm::normalize(covariance * axes[1]);
    return Mat3(first, second, glm::cross(first, second)) *
           glm::transpose(Mat3(axes[0], axes[1], glm::cross(axes[0], axes[1])));
}

}  // namespace oscar::geometry
