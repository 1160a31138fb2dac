#pragma once

// Extracts the visible faces of a mesh: its surface cells, and the faces that no two solid cells share. They
// depend only on the connectivity, and not on the positions of the points.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct Skin {
    /// The mesh's index for each point of the skin. Empty if the indices are the same.
    SharedArray<std::uint32_t> points;
    SharedArray<Triangle> triangles;
    // These two are empty if the triangles are the mesh's cells.
    Buffer<std::uint32_t> cells;       ///< The cell that each triangle comes from.
    Buffer<std::uint8_t> starts_face;  ///< Whether each triangle is the first of its face.
    /// Faces that are cut into fans, and may not be convex: the first triangle, and how many.
    Buffer<std::array<std::uint32_t, 2>> fans;

    std::uint32_t mesh_point(std::uint32_t point) const { return points.empty() ? point : points[point]; }
    std::uint32_t cell_of(std::uint32_t triangle) const { return cells.empty() ? triangle : cells[triangle]; }
    std::size_t bytes() const {
        return points.bytes() + triangles.bytes() + cells.size() * (sizeof(cells[0]) + 1) +
               fans.size() * sizeof(fans[0]);
    }
};

/// The edges of a skin's faces, without those that only triangulate a face.
struct SkinEdges {
    struct Edge {
        Bond ends;
        /// The adjacent triangles. Unless exactly two meet here, each has an entry, in which it is repeated.
        std::array<std::uint32_t, 2> triangles;
        bool is_reversed;  ///< Whether the two triangles have opposite windings.
    };

    Buffer<Edge> edges;

    std::size_t bytes() const { return edges.size() * sizeof(Edge); }
};

// Each is computed once for each connectivity, and then cached.
std::shared_ptr<const Skin> skin_of(const CellMesh& geometry);
std::shared_ptr<const SkinEdges> skin_edges_of(const CellMesh& geometry);

}  // namespace oscar::geometry
