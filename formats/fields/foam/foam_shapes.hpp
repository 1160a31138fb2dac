#pragma once

// Turns the faces of an OpenFOAM mesh into cells: hexahedra, wedges, pyramids or tetrahedra where possible,
// and otherwise polyhedra.

#include "formats/fields/foam/foam_pieces.hpp"
#include "geometry/meshes/connectivity_builder.hpp"

namespace oscar::formats {

/// A piece's cells from `begin` up to `end`, on the points of the joined mesh. It runs on one thread.
geometry::ConnectivityBuilder foam_cells_between(const FoamPolyMesh& mesh, const FoamPiece& piece,
                                                 std::size_t begin, std::size_t end);

}  // namespace oscar::formats
