#pragma once

// The operations on a `CellMesh` that readers and filters both need: dropping cells, and averaging their
// values.

#include <functional>
#include <vector>

#include "geometry/meshes/averaging.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Extracts the cells for which `is_kept` is not 0, with their values and their points, which keep their
/// order. The last few choices are remembered, so steps that choose alike share their cells and points.
CellMesh only_cells(const CellMesh& geometry, const std::vector<char>& is_kept);
/// The same for a choice that many steps make. `key` covers all that `choose` reads, other than the cells.
CellMesh only_cells(const CellMesh& geometry, const Digest& key,
                    const std::function<std::vector<char>()>& choose);
/// Keeps only the cells of the mesh's highest dimension.
CellMesh highest_cells(const CellMesh& geometry);
/// Drops the cells that VTK's `ghost_field` marks as another piece's, or as hidden.
CellMesh without_ghosts(CellMesh geometry);

}  // namespace oscar::geometry
