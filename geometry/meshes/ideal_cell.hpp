#pragma once

// A type of cell in its parametric shape, from which cell_shapes.hpp works out all else about it.

#include <functional>

#include "geometry/meshes/cell_shapes.hpp"

namespace oscar::geometry {

struct IdealCell {
    std::vector<Vec3> nodes;
    std::vector<CellPattern::Face> faces;  ///< Without their parts.
    /// The values of the nodes' shape functions at a place.
    std::function<std::vector<double>(const Vec3&)> weights_at;
};

/// Whether `linear_cell` knows the type: a line, a triangle, a quad, or a solid of up to eight corners.
inline bool is_plain_cell(std::uint8_t type) {
    return type >= line_cell && type <= pyramid_cell && node_count_of(type) != 0;
}
IdealCell linear_cell(std::uint8_t type);
/// Any other type, as VTK defines it. Defined in the late library `cells`.
IdealCell vtk_ideal_cell(std::uint8_t type, std::size_t node_count);

}  // namespace oscar::geometry
