#pragma once

// How the points of a `CellMesh` make cells: either a structured grid, or lists of corners as VTK has them.
// geometry/meshes/connectivity_builder.hpp makes and checks these.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/cache.hpp"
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

struct CellTypeFacts {
    std::int8_t dimension = -1;
    std::uint8_t corners = 0;
};

inline constexpr std::array<CellTypeFacts, 256> cell_type_facts = [] {
    std::array<CellTypeFacts, 256> all{};
    const std::initializer_list<std::array<int, 3>> known{
        {1, 0, 1},   {2, 0, 0},  {3, 1, 2},   {4, 1, 0},   {5, 2, 3},   {6, 2, 0},   {7, 2, 0},   {8, 2, 4},
        {9, 2, 4},   {10, 3, 4}, {11, 3, 8},  {12, 3, 8},  {13, 3, 6},  {14, 3, 5},  {15, 3, 10}, {16, 3, 12},
        {21, 1, 3},  {22, 2, 6}, {23, 2, 8},  {24, 3, 10}, {25, 3, 20}, {26, 3, 15}, {27, 3, 13}, {28, 2, 9},
        {29, 3, 27}, {30, 2, 6}, {31, 3, 12}, {32, 3, 18}, {33, 3, 24}, {34, 2, 7},  {35, 1, 4},  {42, 3, 0},
        {68, 1, 0},  {69, 2, 0}, {70, 2, 0},  {71, 3, 0},  {72, 3, 0},  {73, 3, 0}};
    for (const auto& [type, dimension, corners] : known)
        all[type] = {static_cast<std::int8_t>(dimension), static_cast<std::uint8_t>(corners)};
    return all;
}();

/// The dimension of a cell type, from 0 to 3, or -1 for a type that cannot be drawn.
inline int dimension_of(std::uint8_t type) {
    return cell_type_facts[type].dimension;
}
/// The number of corners of a cell type, or 0 if it varies.
inline std::size_t node_count_of(std::uint8_t type) {
    return cell_type_facts[type].corners;
}

/// An index of a point or a cell.
using MeshIndex = std::int32_t;
/// A place in a list of corners or faces. Those of 50 million polyhedra have more than 2^32 items.
using MeshOffset = std::int64_t;

/// `List` is `std::vector` while cells are being added, and `SharedArray` afterwards.
template <template <class...> class List>
struct CellLists {
    /// The point counts along the axes of a structured grid, which needs none of the lists below.
    std::array<MeshIndex, 3> grid{};
    /// Whether the grid is uniform, so that its geometry holds only the eight corner points.
    bool is_lattice = false;

    List<std::uint8_t> types;
    List<MeshOffset> offsets = std::vector<MeshOffset>{0};
    List<MeshIndex> corners;
    /// Where each polyhedron starts in `faces`, with -1 for other cells. Empty if there is none.
    List<MeshOffset> face_offsets;
    /// For each polyhedron: its face count, and then each face's point count and point indices.
    List<MeshIndex> faces;

    bool is_grid() const { return grid[0] > 0; }
    std::size_t grid_points() const { return static_cast<std::size_t>(grid[0]) * grid[1] * grid[2]; }
    std::size_t cell_count() const { return is_grid() ? grid_cells() : types.size(); }
    std::uint8_t type_of(std::size_t cell) const { return is_grid() ? grid_type() : types[cell]; }
    /// The point indices of a cell. For a grid they are computed into `scratch`.
    std::span<const MeshIndex> corners_of(std::size_t cell, std::array<MeshIndex, 8>& scratch) const {
        if (is_grid()) return grid_corners(cell, scratch);
        return {corners.data() + offsets[cell], corners.data() + offsets[cell + 1]};
    }
    /// Calls `visit` with the points of each face.
    void for_each_face_of_polyhedron(std::size_t cell, const auto& visit) const {
        auto at = static_cast<std::size_t>(face_offsets[cell]);
        for (MeshIndex left = faces[at++]; left > 0; --left, at += 1 + faces[at])
            visit(std::span(faces).subspan(at + 1, faces[at]));
    }

    std::size_t grid_cells() const;
    std::uint8_t grid_type() const;
    std::span<const MeshIndex> grid_corners(std::size_t cell, std::array<MeshIndex, 8>& scratch) const;
};

/// The checked cells of a mesh. Steps with equal cells share one object, so they can be compared by address.
struct Connectivity : CellLists<SharedArray> {
    /// A bit for each dimension that its cells have.
    std::uint8_t dimensions = 0;
    /// Only for a mesh with both surface and solid cells: for each point, the index of a solid's point at the
    /// same position, or else its own index.
    std::vector<MeshIndex> coincident_points;

    /// Keeps what depends on the mesh alone, for as long as any step uses it. If that depends on the points
    /// too, their hash is in its key.
    std::shared_ptr<Memo> memo = std::make_shared<Memo>();

    /// The shared connectivity of meshes that have no cells.
    static const std::shared_ptr<const Connectivity>& none();
    std::size_t bytes() const;
};

}  // namespace oscar::inline stage
