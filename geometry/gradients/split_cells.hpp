#pragma once

// foamToVTK may split a polyhedron into pieces that all have its value: the tetrahedra and pyramids round a
// point that only they have, as their apex. For a gradient they count as one cell.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct SplitCells {
    struct Piece {
        MeshIndex whole;  ///< The first piece, which stands for them all.
        MeshIndex cell;

        auto operator<=>(const Piece&) const = default;
    };

    /// Empty unless the cell is the first of its pieces.
    std::span<const Piece> pieces_of(MeshIndex whole) const;
    std::size_t bytes() const { return sizeof(Piece) * pieces.size(); }

    std::vector<Piece> pieces;  ///< Sorted.
};

/// There are none if the field, which is on cells, differs among the pieces of any.
std::shared_ptr<const SplitCells> split_cells_of(const CellMesh& mesh, const Field& field);

}  // namespace oscar::geometry
