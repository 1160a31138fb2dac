#pragma once

// Works out the positions of points from the short forms in which files state them.

#include <array>
#include <vector>

#include "base/math.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The eight points that a lattice holds. `steps` lead from one point to the next along each axis.
std::vector<Vec3> lattice_corners(const std::array<MeshIndex, 3>& grid, const Vec3& first, const Mat3& steps);
/// All points of a grid that has these coordinates along each axis.
PointSet rectilinear_grid_points(const std::array<std::vector<double>, 3>& axes);
/// Reads rows of two or three doubles as a binary file has them, at any address.
PointSet points_in_rows(std::string_view doubles, std::size_t width);

}  // namespace oscar::geometry
