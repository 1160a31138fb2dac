#pragma once

// Measures the cells of a mesh's highest dimension, and finds what lies across each of their sides: another
// cell, a patch, or nothing. A patch is a cell of one dimension less, as solvers write their boundaries.

#include <bit>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

inline int highest_dimension(const Connectivity& mesh) {
    return static_cast<int>(std::bit_width(mesh.dimensions)) - 1;
}

struct CellSides {
    static constexpr MeshIndex nothing = -1;

    struct Side {
        MeshIndex cell;
        MeshIndex across = nothing;
        Vec3f area;   ///< It points out of the cell.
        float reach;  ///< From the cell's centroid to the side, along `area`.
    };
    /// A side with nothing across it.
    struct OpenSide {
        std::uint32_t side;
        std::vector<MeshIndex> corners;
    };

    /// Sides that share their corners are matched by those. Others are matched where one lies on another, as
    /// at hanging nodes and between blocks. The larger then gives way to one side for each that it meets.
    explicit CellSides(const CellMesh& mesh);

    std::vector<Vec3> centres;   ///< The centroid of each cell and patch, from the mesh's origin.
    std::vector<double> sizes;   ///< Volumes, areas or lengths. Other cells have 0.
    std::vector<Vec3f> normals;  ///< Only for a mesh of surface cells.
    std::vector<Side> sides;
    std::vector<OpenSide> open_sides;
};

}  // namespace oscar::geometry
