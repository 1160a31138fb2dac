#pragma once

// The operations on a `CellMesh` that readers and filters both need: dropping cells, and averaging their
// values.

#include <functional>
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
/// Runs a filter that cuts cells and passes on their values. The discrete fields that are on points are kept
/// from it, since it would interpolate them: each new point gets the value of its cell's nearest corner.
CellMesh cut_keeping_categories(CellMesh geometry, const std::function<CellMesh(const CellMesh&)>& cut);

}  // namespace oscar::geometry
