#pragma once

// All that a gradient of cell values needs of the mesh: each cell's centroid, and its links to what lies
// across its sides. It is kept with the mesh's connectivity, so a mesh that does not move is worked out once
// for a run.

#include "geometry/filters/cell_sides.hpp"

namespace oscar::geometry {

/// An *item* is a cell or, after those, one of the open sides.
struct CellGraph {
    struct Link {
        MeshIndex item;
        /// The side's area over the cell's volume, times the share of the way to the item at which the side
        /// lies. Times the difference of their values, that is the side's term in Gauss's theorem.
        Vec3f weight;
    };
    struct Boundary {
        MeshIndex cell;
        Vec3f normal;
        std::vector<MeshIndex> corners;
    };

    std::span<const Link> links_of(std::size_t cell) const {
        return std::span(links).subspan(starts[cell], starts[cell + 1] - starts[cell]);
    }
    std::size_t bytes() const { return sizeof(Vec3) * centres.size() + sizeof(Link) * links.size(); }

    std::vector<Vec3> centres;  ///< For each item. That of an open side is the mean of its corners.
    std::vector<std::uint32_t> starts;
    std::vector<Link> links;
    std::vector<Boundary> open_sides;
    /// foamToVTK may split a polyhedron into pieces that all have its value. They count as one cell, and this
    /// has the first piece for each cell. It is empty if no cell was split.
    std::vector<MeshIndex> wholes;
};

/// The field, which is on cells, only tells whether any were split.
std::shared_ptr<const CellGraph> cell_graph_of(const CellMesh& mesh, const Field& field);

}  // namespace oscar::geometry
