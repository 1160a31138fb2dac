#include "geometry/chemistry/superposition.hpp"

#include <algorithm>
#include <array>
#include <gemmi/eig3.hpp>

namespace oscar::geometry {

Mat3 kabsch_rotation(const Mat3& covariance) {
    const Mat3 square = glm::transpose(covariance) * covariance;
    double eigenvalues[3];  // NOLINT(modernize-avoid-c-arrays): gemmi's signature
    const gemmi::Mat33 eigenvectors =
        gemmi::eigen_decomposition(gemmi::SMat33<double>{square[0][0], square[1][1], square[2][2],
                                                         square[0][1], square[0][2], square[1][2]},
                                   eigenvalues);
    std::array order{0, 1, 2};
    std::sort(order.begin(), order.end(), [&](int a, int b) { return eigenvalues[a] > eigenvalues[b]; });
    const auto axis = [&](int rank) {
        return Vec3(eigenvectors[0][order[rank]], eigenvectors[1][order[rank]], eigenvectors[2][order[rank]]);
    };
    if (!(eigenvalues[order[0]] > 0)) return Mat3(1);
    const Vec3 first = glm::normalize(covariance * axis(0));
    // Atoms in a line leave the turn about that line open.
    if (eigenvalues[order[1]] < 1e-12 * eigenvalues[order[0]])
        return glm::mat3_cast(rotation_between(axis(0), first));
    const Vec3 second = glm::normalize(covariance * axis(1));
    return Mat3(first, second, glm::cross(first, second)) *
           glm::transpose(Mat3(axis(0), axis(1), glm::cross(axis(0), axis(1))));
}

}  // namespace oscar::geometry
