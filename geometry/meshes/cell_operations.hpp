#pragma once

// The operations on a `CellMesh` that readers and filters both need: dropping cells, and averaging their
// values.

#include <vector>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Extracts the cells for which `is_kept` is not 0, with their points and values.
CellMesh only_cells(const CellMesh& geometry, const std::vector<char>& is_kept);
/// Drops the cells that VTK's `ghost_field` marks as another piece's, or as hidden.
CellMesh without_ghosts(CellMesh geometry);
/// Each point gets the mean of the cells around it that have a value. A field that is on points stays as it
/// is. Discrete values are not averaged: the point gets the commonest.
Field on_points(const CellMesh& geometry, const Field& field);
/// Moves the discrete fields that are on points to the cells, where no filter interpolates them. Each cell
/// gets the commonest value of its corners. The first `skipped` fields stay as they are.
CellMesh with_discrete_fields_on_cells(CellMesh geometry, std::size_t skipped = 0);

}  // namespace oscar::geometry
