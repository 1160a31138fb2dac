#include "geometry/meshes/grid_points.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"

namespace oscar::geometry {
namespace {

PointSet points_at_each(std::size_t count, const auto& position_of) {
    Buffer<Vec3> positions(count);
    for_each_item(count, [&](std::size_t i) { positions[i] = position_of(i); });
    PointSet points;
    points.set_packed_points({reinterpret_cast<const char*>(positions.data()), count * sizeof(Vec3)});
    return points;
}

}  // namespace

std::vector<Vec3> lattice_corners(const std::array<MeshIndex, 3>& grid, const Vec3& first,
                                  const Mat3& steps) {
    std::vector<Vec3> corners(8);
    for (unsigned i = 0; i < corners.size(); ++i)
        corners[i] =
            first + steps * (Vec3(i & 1U, i >> 1U & 1U, i >> 2U) * (Vec3(grid[0], grid[1], grid[2]) - 1.0));
    return corners;
}

PointSet rectilinear_grid_points(const std::array<std::vector<double>, 3>& axes) {
    constexpr double max_points = 5e8;
    if (static_cast<double>(axes[0].size() * axes[1].size()) * static_cast<double>(axes[2].size()) >
        max_points)
        throw Error("an uneven grid may have 500 million points at most");
    return points_at_each(axes[0].size() * axes[1].size() * axes[2].size(), [&](std::size_t i) {
        const std::size_t row = i / axes[0].size();
        return Vec3(axes[0][i % axes[0].size()], axes[1][row % axes[1].size()],
                    axes[2][row / axes[1].size()]);
    });
}

PointSet points_in_rows(std::string_view doubles, std::size_t width) {
    PointSet points;
    if (width == 3) {
        points.set_packed_points(doubles);
    } else {
        points = points_at_each(doubles.size() / (2 * sizeof(double)), [&](std::size_t i) {
            std::array<double, 2> row{};
            std::memcpy(row.data(), doubles.data() + i * sizeof(row), sizeof(row));
            return Vec3(row[0], row[1], 0);
        });
    }
    release_mapped(doubles);
    return points;
}

}  // namespace oscar::geometry
