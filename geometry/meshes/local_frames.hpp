#pragma once

// The directions that cells of one, two or three dimensions span, as the columns of a matrix.

#include <bit>

#include "base/math.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::geometry {

inline int highest_dimension(const Connectivity& mesh) {
    return static_cast<int>(std::bit_width(mesh.dimensions)) - 1;
}

/// Those that VTK has for prisms of five and six sides do not count, since they are singular at the corners.
/// Nor do those of lines beyond the quadratic, which are taken for their straight pieces.
inline bool has_shape_functions(std::uint8_t type) {
    if (type <= pyramid_cell) return type >= line_cell && node_count_of(type) != 0;
    return type == line3_cell || (type > line3_cell && type != polyhedron_cell && dimension_of(type) > 1);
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

/// The transposed inverse, times the determinant. That is the product of the first columns of the two.
inline Mat3 cofactors_of(const Mat3& frame) {
    return {glm::cross(frame[1], frame[2]), glm::cross(frame[2], frame[0]), glm::cross(frame[0], frame[1])};
}

}  // namespace oscar::geometry
