#include "geometry/meshes/principal_axes.hpp"

#include <algorithm>
#include <array>
#include <gemmi/eig3.hpp>

namespace oscar::geometry {

PrincipalAxes principal_axes(const Mat3& symmetric) {
    double values[3];  // NOLINT(modernize-avoid-c-arrays): gemmi's signature
    const gemmi::Mat33 vectors =
        gemmi::eigen_decomposition(gemmi::SMat33<double>{symmetric[0][0], symmetric[1][1], symmetric[2][2],
                                                         symmetric[0][1], symmetric[0][2], symmetric[1][2]},
                                   values);
    std::array order{0, 1, 2};
    std::ranges::sort(order, [&](int a, int b) { return values[a] > values[b]; });
    PrincipalAxes found{};
    for (int rank = 0; rank < 3; ++rank) {
        const int column = order.at(rank);
        found.values[rank] = values[column];
        found.axes[rank] = {vectors[0][column], vectors[1][column], vectors[2][column]};
    }
    return found;
}

}  // namespace oscar::geometry
