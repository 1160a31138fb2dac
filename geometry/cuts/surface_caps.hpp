#pragma once

// Closes the cut of a mesh that has surface cells and no solids.

#include "geometry/meshes/cut_plane.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Adds caps, as triangles with all the fields, to `rest`: what the plane has left of `whole`.
CellMesh with_surface_caps(CellMesh rest, const CellMesh& whole, const CutPlane& plane);

}  // namespace oscar::geometry
