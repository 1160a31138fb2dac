#pragma once

#include "stage/data/geometry.hpp"

namespace oscar {

/// The faces of a mesh that can be seen: its surfaces, and those of its solids that no other solid shares. It
/// depends on how the points are connected, and not on where they are.
struct Skin {
    /// The mesh's point for each of its own. Empty if they are the same.
    std::vector<std::uint32_t> points;
    SharedArray<Triangle> triangles;
    std::vector<std::uint32_t> cells;  ///< For each triangle.
    std::vector<bool> starts_face;     ///< The same.
    /// Faces that are cut into fans, and may not be convex: the first triangle, and how many.
    std::vector<std::array<std::uint32_t, 2>> fans;

    struct Edge {
        Bond ends;
        /// The same one twice, unless exactly two meet here.
        std::array<std::uint32_t, 2> triangles;
        bool is_reversed;  ///< The two do not face the same side.
    };
    /// Without those inside a face.
    const std::vector<Edge>& edges() const;

private:
    mutable std::once_flag found_edges_;
    mutable std::vector<Edge> edges_;
};

/// It is worked out once for each mesh.
std::shared_ptr<const Skin> skin_of(const CellMesh& geometry);

}  // namespace oscar
