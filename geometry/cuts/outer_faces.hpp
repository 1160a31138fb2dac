#pragma once

// Finds the faces of a mesh with solids that are drawn: its surface cells, and the faces that no two cells
// share.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct CellFace {
    std::uint32_t cell;
    /// Its place among the faces of the cell's pattern or, for a polyhedron, that of its size in its stream.
    std::uint32_t number;
};

/// They come in lists, in the order of their cells, so that each list can be worked on by itself.
std::vector<std::vector<CellFace>> outer_faces_of(const Connectivity& mesh, std::size_t point_count);

/// The corners round a face of a polyhedron.
inline std::span<const MeshIndex> polyhedron_face(const Connectivity& mesh, const CellFace& face) {
    const MeshIndex* const size = &mesh.faces[mesh.face_offsets[face.cell] + face.number];
    return {size + 1, size + 1 + *size};
}

}  // namespace oscar::geometry
