#pragma once

// Chooses which edges of a mesh's skin are drawn, by how sharply the skin bends there. In each function,
// `surface` has the points and the triangles of the mesh's Skin.

#include "base/buffer.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct ChosenEdge {
    Bond ends;               ///< Points of the skin.
    std::uint32_t triangle;  ///< One that it bounds.
};

/// Borders, and the edges where faces meet at more than `min_degrees`. Seams between faces that do not share
/// their points are neither.
Buffer<ChosenEdge> feature_edges_of(const CellMesh& geometry, const TriangleMesh& surface,
                                    double min_degrees);

/// All edges, but for those that a cut has made across the face of one cell.
Buffer<ChosenEdge> element_edges_of(const CellMesh& geometry, const TriangleMesh& surface);

/// For each triangle, whether the skin bends beside it, but by no more than `crease_degrees`.
std::vector<bool> curved_triangles_of(const CellMesh& geometry, const TriangleMesh& surface,
                                      double crease_degrees);

}  // namespace oscar::geometry
