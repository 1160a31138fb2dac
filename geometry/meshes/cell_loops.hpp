#pragma once

// Loops over a block of cells. They spare a grid the divisions that `corners_of` takes for each cell.

#include "base/for_each_block.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::geometry {

using CornerList = std::span<const MeshIndex>;

/// Calls `visit` with each run of a grid's cells that lie in one row, and with the corners of the first of
/// them. Those of each next cell are greater by 1.
void for_each_row(const Connectivity& grid, Block cells, const auto& visit) {
    const auto* const side = std::ranges::find_if(grid.grid, [](MeshIndex count) { return count > 1; });
    const std::size_t length = side != grid.grid.end() ? *side - 1 : 1;
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t first = cells.begin; first < cells.end;) {
        const std::size_t end = std::min(cells.end, (first / length + 1) * length);
        visit(Block{first, end, cells.number}, grid.grid_corners(first, scratch));
        first = end;
    }
}

/// Calls `visit` with each cell's index and corners.
void for_each_cell(const Connectivity& mesh, Block cells, const auto& visit) {
    if (mesh.is_grid()) {
        return for_each_row(mesh, cells, [&](Block row, CornerList first) {
            std::array<MeshIndex, 8> corners{};
            std::ranges::copy(first, corners.begin());
            for (std::size_t cell = row.begin; cell < row.end; ++cell) {
                visit(cell, CornerList(corners.data(), first.size()));
                for (MeshIndex& corner : corners) ++corner;
            }
        });
    }
    const MeshIndex* const corners = mesh.corners.data();
    const MeshOffset* const offsets = mesh.offsets.data();
    for (std::size_t cell = cells.begin; cell < cells.end; ++cell)
        visit(cell, CornerList(corners + offsets[cell], corners + offsets[cell + 1]));
}

/// The same for all cells, on all cores.
void for_each_cell(const Connectivity& mesh, const auto& visit) {
    for_each_block(mesh.cell_count(), [&](Block block) { for_each_cell(mesh, block, visit); });
}

/// A polyhedron's part of `faces`. It is empty for any other cell.
inline std::span<const MeshIndex> face_stream_of(const Connectivity& mesh, std::size_t cell) {
    if (mesh.type_of(cell) != polyhedron_cell) return {};
    const MeshIndex* const first = mesh.faces.data() + mesh.face_offsets[cell];
    const MeshIndex* end = first + 1;
    for (MeshIndex left = *first; left > 0; --left) end += 1 + *end;
    return {first, end};
}

}  // namespace oscar::geometry
