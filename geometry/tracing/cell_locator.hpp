#pragma once

// Finds the cells of a mesh's highest dimension that may hold a position. Its index is kept with the mesh's
// connectivity, so a mesh that does not move is indexed once for a run. Any thread may use it.

#include "geometry/meshes/box_forest.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class CellLocator {
public:
    explicit CellLocator(CellMesh mesh);

    const CellMesh& mesh() const { return mesh_; }
    /// The box round those cells, from the mesh's origin.
    const Bounds& bounds() const { return index_->bounds; }
    /// Whether a position is at the same place in the same cell of both.
    bool has_cells_of(const CellLocator& other) const {
        return index_ == other.index_ && mesh_.origin == other.mesh_.origin;
    }

    /// Lists the cells whose boxes are within about `margin`. The position is from the mesh's origin.
    void find_candidates(const Vec3& position, double margin, std::vector<MeshIndex>& cells) const;

private:
    struct Index {
        Bounds bounds;
        BoxForest boxes;     ///< A lattice needs none.
        Mat3 to_lattice{1};  ///< Turns an offset from a lattice's first point into a number of cells.

        std::size_t bytes() const { return boxes.bytes(); }
    };

    Index index_of_lattice() const;
    Index index_of_cells() const;
    /// There are several where the position is between cells to within rounding.
    void add_lattice_cells(const Vec3& position, std::vector<MeshIndex>& cells) const;

    CellMesh mesh_;
    std::shared_ptr<const Index> index_;
};

/// A box that holds a cell with this box round its nodes. The edges of a curved one may bulge beyond those.
inline FloatBox with_bulge(const FloatBox& box, std::uint8_t type) {
    if (!is_higher_order(type)) return box;
    const Vec3f bulge = (box.high - box.low) / 8.0F;
    return {box.low - bulge, box.high + bulge};
}

}  // namespace oscar::geometry
