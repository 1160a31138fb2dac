#pragma once

// Makes the lists of the cells of all pieces of an OpenFOAM mesh, on all cores.

#include "formats/fields/foam/foam_pieces.hpp"

namespace oscar::formats {

/// The lists of a `Connectivity`, which the faces of patches may follow.
struct FoamCells {
    ExtensibleArray<std::uint8_t> types;
    ExtensibleArray<MeshOffset> offsets;
    ExtensibleArray<MeshIndex> corners;
    ExtensibleArray<MeshOffset> face_offsets;
    SharedArray<MeshIndex> faces;

    CellLists<SharedArray> lists() const {
        return {.types = types.items(),
                .offsets = offsets.items(),
                .corners = corners.items(),
                .face_offsets = face_offsets.items(),
                .faces = faces};
    }
};

/// Leaves room for so many more cells and corners.
FoamCells join_foam_cells(const std::vector<FoamPolyMesh>& meshes, const std::vector<FoamPiece>& pieces,
                          std::size_t more_cells, std::size_t more_corners);

}  // namespace oscar::formats
