#pragma once

// How the points of a `CellMesh` make cells: either a structured grid, or lists of corners as VTK has them.
// geometry/meshes/connectivity_builder.hpp makes and checks these.

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "stage/data/shared_array.hpp"

namespace oscar::inline stage {

/// Cell types have VTK's numbers and VTK's order of corners.
enum CellType : std::uint8_t {
    vertex_cell = 1,
    vertices_cell,
    line_cell,
    lines_cell,
    triangle_cell,
    strip_cell,
    polygon_cell,
    pixel_cell,
    quad_cell,
    tetra_cell,
    voxel_cell,
    hexahedron_cell,
    wedge_cell,
    pyramid_cell,
    line3_cell = 21,
    triangle6_cell,
    quad8_cell,
    tetra10_cell,
    hexahedron20_cell,
    wedge15_cell,
    pyramid13_cell,
    quad9_cell,
    hexahedron27_cell,
    wedge18_cell = 32,
    polyhedron_cell = 42,
};

/// The dimension of a cell type, from 0 to 3, or -1 for a type that cannot be drawn.
int dimension_of(std::uint8_t type);
/// The number of corners of a cell type, or 0 if it varies.
std::size_t node_count_of(std::uint8_t type);

/// An index of a point, or into one of the lists below.
using MeshIndex = std::int32_t;

/// `List` is `std::vector` while cells are being added, and `SharedArray` afterwards.
template <template <class...> class List>
struct CellLists {
    /// The point counts along the axes of a structured grid, which needs none of the lists below.
    std::array<MeshIndex, 3> grid{};
    /// Whether the grid is uniform, so that its geometry holds only the eight corner points.
    bool is_lattice = false;

    List<std::uint8_t> types;
    List<MeshIndex> offsets = std::vector<MeshIndex>{0};
    List<MeshIndex> corners;
    /// Where each polyhedron starts in `faces`, with -1 for other cells. Empty if there is none.
    List<MeshIndex> face_offsets;
    /// For each polyhedron: its face count, and then each face's point count and point indices.
    List<MeshIndex> faces;

    bool is_grid() const { return grid[0] > 0; }
    std::size_t grid_points() const { return static_cast<std::size_t>(grid[0]) * grid[1] * grid[2]; }
    std::size_t cell_count() const;
    std::uint8_t type_of(std::size_t cell) const;
    /// The point indices of a cell. For a grid they are computed into `scratch`.
    std::span<const MeshIndex> corners_of(std::size_t cell, std::array<MeshIndex, 8>& scratch) const;
    /// Calls `visit` with the points of each face.
    void for_each_face_of_polyhedron(std::size_t cell, const auto& visit) const {
        auto at = static_cast<std::size_t>(face_offsets[cell]);
        for (MeshIndex left = faces[at++]; left > 0; --left, at += 1 + faces[at])
            visit(std::span(faces).subspan(at + 1, faces[at]));
    }
};

/// The checked cells of a mesh. Steps with equal cells share one object, so they can be compared by address.
struct Connectivity : CellLists<SharedArray> {
    /// A bit for each dimension that its cells have.
    std::uint8_t dimensions = 0;
    /// Only for a mesh with both surface and solid cells: for each point, the index of a solid's point at the
    /// same position, or else its own index.
    std::vector<MeshIndex> coincident_points;

    /// Caches results that depend only on the connectivity, for as long as any step uses it.
    struct Memo {
        std::mutex mutex;
        std::shared_ptr<const void> skin;
        std::shared_ptr<void> cell_graph;
    };
    std::shared_ptr<Memo> memo = std::make_shared<Memo>();

    /// The shared connectivity of meshes that have no cells.
    static const std::shared_ptr<const Connectivity>& none();
    std::size_t bytes() const;
};

}  // namespace oscar::inline stage
