#pragma once

// Recovers a field's values on the boundary from a file that has no patches, but has the field both on cells
// and at points. foamToVTK writes the inside of a mesh so, and gives the points of a wall the wall's value.

#include "geometry/gradients/cell_graph.hpp"

namespace oscar::geometry {

/// A value for each of the open sides. It is NaN where the points may be mere means of the cells, or vary
/// much along the side.
Buffer<Vec3> boundary_values(const CellMesh& mesh, const LooseSides& open, const Field& on_cells,
                             const Field& at_points);

}  // namespace oscar::geometry
