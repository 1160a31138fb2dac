#pragma once

// Gradients of a field of one or three components. Each is exact for a linear field, and lies where the
// values do. It is NaN where the field is, and has no part along a direction that the mesh does not span.

#include "geometry/gradients/derivative_writer.hpp"
#include "stage/data/geometry.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {

/// Gauss's theorem, as finite-volume solvers use it, corrected for skewed cells and open sides. Patches give
/// the values on the boundary. Without any, `at_points` may: it is the same field at the points, or null.
void gradient_on_cells(const CellMesh& mesh, const Field& field, const Field* at_points,
                       DerivativeWriter& writer);
/// The mean of the gradients that the cells round each point have there, by their sizes.
void gradient_at_points(const CellMesh& mesh, const Field& field, DerivativeWriter& writer);
/// Differences along the axes of a grid. Returns false if its points coincide, or if the field is on cells
/// and the grid is curved.
bool gradient_on_grid(const CellMesh& mesh, const Field& field, DerivativeWriter& writer);

inline Mat3 no_gradient() {
    return {Vec3(NAN), Vec3(NAN), Vec3(NAN)};
}

inline bool is_finite_vector(const Vec3& vector) {
    return std::isfinite(vector.x + vector.y + vector.z);
}

/// A value that is not finite spoils a whole column.
inline bool is_finite_gradient(const Mat3& gradient) {
    return std::isfinite(gradient[0].x + gradient[1].x + gradient[2].x);
}

/// Reads an item as a vector. A number is its first component.
inline Vec3 vector_in(const FieldValues& values, std::size_t item, std::size_t width) {
    return width == 1 ? Vec3(values[item], 0, 0)
                      : Vec3(values[3 * item], values[3 * item + 1], values[3 * item + 2]);
}

}  // namespace oscar::geometry
