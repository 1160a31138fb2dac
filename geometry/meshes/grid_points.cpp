#include "geometry/meshes/grid_points.hpp"

#include "base/error.hpp"

namespace oscar::geometry {

std::vector<Vec3> lattice_corners(const std::array<MeshIndex, 3>& grid, const Vec3& first,
                                  const Mat3& steps) {
    std::vector<Vec3> corners(8);
    for (unsigned i = 0; i < corners.size(); ++i)
        corners[i] =
            first + steps * (Vec3(i & 1U, i >> 1U & 1U, i >> 2U) * (Vec3(grid[0], grid[1], grid[2]) - 1.0));
    return corners;
}

std::vector<Vec3> grid_positions(const std::array<std::vector<double>, 3>& axes) {
    constexpr double max_points = 5e8;
    if (static_cast<double>(axes[0].size() * axes[1].size()) * static_cast<double>(axes[2].size()) >
        max_points)
        throw Error("an uneven grid may have 500 million points at most");
    std::vector<Vec3> positions;
    positions.reserve(axes[0].size() * axes[1].size() * axes[2].size());
    for (const double z : axes[2]) {
        for (const double y : axes[1]) {
            for (const double x : axes[0]) positions.emplace_back(x, y, z);
        }
    }
    return positions;
}

std::vector<Vec3> positions_from(const std::vector<double>& numbers, std::size_t width) {
    std::vector<Vec3> positions(numbers.size() / width);
    for (std::size_t i = 0; i < positions.size(); ++i)
        positions[i] = {numbers[i * width], numbers[i * width + 1], width > 2 ? numbers[i * width + 2] : 0};
    return positions;
}

}  // namespace oscar::geometry
