#pragma once

// Gradients of a field of one or three components. Each is exact for a linear field, and lies where the
// values do. A result has three numbers for each component, its derivatives by x, y and z. It is NaN where
// the field is, and has no part along a direction that the mesh does not span.

#include "stage/data/geometry.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

/// Gauss's theorem, as finite-volume solvers use it, corrected for skewed cells and open sides. Patches give
/// the values on the boundary. Without any, `at_points` may: it is the same field at the points, or null.
std::vector<double> gradient_on_cells(const CellMesh& mesh, const Field& field, const Field* at_points);
/// The mean of the gradients that the cells round each point have there, by their sizes.
std::vector<double> gradient_at_points(const CellMesh& mesh, const Field& field);
/// Differences along the axes of a grid. Empty if its points coincide, or if the field is on cells and the
/// grid is curved.
std::vector<double> gradient_on_grid(const CellMesh& mesh, const Field& field);

/// Reads an item as a vector. A number is its first component.
inline Vec3 vector_in(const FieldValues& values, std::size_t item, int width) {
    return width == 1 ? Vec3(values[item], 0, 0)
                      : Vec3(values[3 * item], values[3 * item + 1], values[3 * item + 2]);
}

/// Keeps the first `count` columns, and makes the others unit normals of those.
inline Mat3 completed_frame(Mat3 tangents, int count) {
    if (count == 0) return Mat3(1);
    if (count == 1) tangents[1] = unit_or_zero(perpendicular(tangents[0]));
    if (count <= 2) tangents[2] = unit_or_zero(glm::cross(tangents[0], tangents[1]));
    return tangents;
}

/// Whether the columns lie in one plane, to within rounding.
inline bool is_flat_frame(const Mat3& frame, double determinant) {
    return !(determinant * determinant > 1e-16 * glm::dot(frame[0], frame[0]) * glm::dot(frame[1], frame[1]) *
                                             glm::dot(frame[2], frame[2]));
}

/// Stores the first `width` columns as an item's gradient.
inline void store_gradient(const Mat3& gradient, std::size_t item, int width, std::vector<double>& all) {
    for (int c = 0; c < width; ++c) std::copy_n(&gradient[c].x, 3, &all[3 * (item * width + c)]);
}

}  // namespace oscar::geometry
