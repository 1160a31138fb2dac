#pragma once

// Extracts the visible faces of a mesh: its surface cells, and the faces that no two solid cells share. They
// depend only on the connectivity, and not on the positions of the points.

#include <mutex>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct Skin {
    /// The mesh's index for each point of the skin. Empty if the indices are the same.
    std::vector<std::uint32_t> points;
    SharedArray<Triangle> triangles;
    std::vector<std::uint32_t> cells;  ///< The cell that each triangle comes from.
    std::vector<bool> starts_face;     ///< Whether each triangle is the first of its face.
    /// Faces that are cut into fans, and may not be convex: the first triangle, and how many.
    std::vector<std::array<std::uint32_t, 2>> fans;

    struct Edge {
        Bond ends;
        /// The adjacent triangles. One is repeated unless exactly two meet here.
        std::array<std::uint32_t, 2> triangles;
        bool is_reversed;  ///< Whether the two triangles have opposite windings.
    };
    /// The edges of faces, without those that only triangulate a face.
    const std::vector<Edge>& edges() const;
    std::size_t bytes() const {
        return triangles.bytes() + sizeof(std::uint32_t) * (points.size() + cells.size());
    }

private:
    std::unique_ptr<std::once_flag> found_edges_ = std::make_unique<std::once_flag>();
    mutable std::vector<Edge> edges_;
};

/// The skin is computed once for each connectivity, and then cached.
std::shared_ptr<const Skin> skin_of(const CellMesh& geometry);

}  // namespace oscar::geometry
