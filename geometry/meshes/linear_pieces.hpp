#pragma once

// Divides a cell of higher order into pieces between its nodes, within which values count as linear. They are
// the Delaunay cells of its nodes in a regular shape, so two cells divide the face between them alike.

#include "geometry/meshes/cell_shapes.hpp"

namespace oscar::geometry {

/// Sets the pieces of a surface or a solid, and the parts of its faces. It must have its nodes and faces.
void add_linear_pieces(std::uint8_t type, CellPattern& pattern);

}  // namespace oscar::geometry
