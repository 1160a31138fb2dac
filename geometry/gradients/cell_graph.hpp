#pragma once

// All that a gradient of cell values needs of the mesh: each cell's centroid, and its links to what lies
// across its sides. It is kept with the mesh's connectivity, so a mesh that does not move is worked out once
// for a run.
//
// A side's term in Gauss's theorem is the rise to the item across it, times a weight: the side's area over
// the cell's volume, times the share of the way at which the side lies. The *response* is what the sum of
// those terms makes of a linear field. Where Gauss's gradient is exact, as on a mesh of boxes, that is the
// identity. Its eigenvalues do not depend on how a mesh is stretched, and a direction in which the cell has
// no neighbour has one near 0.

#include "geometry/gradients/loose_sides.hpp"
#include "geometry/gradients/split_cells.hpp"

namespace oscar::geometry {

/// Whether the neighbours tell of all three directions.
inline bool is_full_response(const Mat3& response) {
    return glm::determinant(response) > 0.03;
}

/// Inverts a response along the directions that the neighbours tell of, and gives nothing along the others.
template <class Matrix>
struct PartialInverse {
    Matrix matrix;
    int rank;  ///< How many those directions are.
};
PartialInverse<Mat3> partial_inverse(const Mat3& response);

/// A position with seven more bits than floats have, which thin cells need.
class FinePosition {
public:
    FinePosition() = default;
    explicit FinePosition(const Vec3& position);
    Vec3 get() const { return Vec3(rounded_) * (1.0 + Vec3(errors_) * 0x1p-31); }

private:
    Vec3f rounded_;
    glm::vec<3, std::int8_t> errors_;
};

/// An *item* is a cell or, after those, one of the open sides.
struct CellGraph {
    enum class Weights : std::uint8_t {
        none,  ///< It is of a lower dimension, or is a later piece of a split cell.
        gauss,
        corrected,  ///< They are multiplied by the inverse of the response to all but open sides.
    };

    /// Some may lead to nothing.
    std::span<const StencilLink> links_of(std::size_t cell) const {
        const std::span<const StencilLink> own = sides.of(cell);
        return !own.empty() && own[0].item < StencilLink::nothing ? long_rows.of(row_mark(own[0].item)) : own;
    }
    /// Turns the index of a long row into the first item of its cell's own links, and back.
    static MeshIndex row_mark(MeshIndex row) { return StencilLink::nothing - 1 - row; }
    Vec3 centre_of(std::size_t item) const {
        return item < centres.size() ? centres[item].get() : open.sides[item - centres.size()].centre;
    }
    std::size_t bytes() const;

    Buffer<Weights> weights;
    Buffer<FinePosition> centres;
    CellSides sides;
    CellSides long_rows;  ///< For cells with more links than sides: those at hanging nodes, and split ones.
    LooseSides open;      ///< The centre of each is the mean of its corners.
    /// Of the responses to all but open sides. Only for a mesh in which many weights are not corrected, such
    /// as a surface or a single layer of cells.
    Buffer<PartialInverse<glm::mat3>> inverses;
    std::shared_ptr<const SplitCells> split;
};

/// The field, which is on cells, only tells whether any were split.
std::shared_ptr<const CellGraph> cell_graph_of(const CellMesh& mesh, const Field& field);

}  // namespace oscar::geometry
