#pragma once

// Tells on which side of a level or a plane each point of a mesh lies, and finds the cells between the sides.

#include <bit>
#include <cstring>
#include <functional>

#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/cut_plane.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// A point's height above the level or the plane.
using HeightAt = std::function<double(MeshIndex point)>;

struct Sides {
    // The bits of a point's side. One that lies exactly on the level counts as above it too.
    static constexpr std::uint8_t below = 1;
    static constexpr std::uint8_t above = 2;
    static constexpr std::uint8_t on_level = 4;
    static constexpr std::uint8_t unknown = 8;
    static constexpr std::size_t cells_in_run = 64;

    Buffer<std::uint8_t> of_points;
    HeightAt height_at;
    /// For each run of cells, whether any may have points on both sides. Empty if that is not known.
    Buffer<std::uint8_t> is_near;

    static std::uint8_t at_height(double height) {
        return (height < 0 ? below : 0) | (height >= 0 ? above : 0) | (height == 0 ? on_level : 0) |
               (std::isnan(height) ? unknown : 0);
    }
    /// The union of its corners' bits.
    unsigned of_cell(CornerList corners) const {
        unsigned all = 0;
        for (const MeshIndex point : corners) all |= of_points[point];
        return all;
    }
    /// A cell that has a point with no value is never cut.
    static bool is_crossed(unsigned of_cell) {
        return (of_cell & (below | above | unknown)) == (below | above);
    }
};

/// The field is a scalar on points, and must outlive the result.
Sides sides_of_level(const Field& field, double level);

/// The mesh must outlive the result.
Sides sides_of_plane(const CellMesh& mesh, const CutPlane& plane);
/// Gives `Sides::is_near` from boxes round the runs, which stay in the mesh's memo under its points' hash.
Buffer<std::uint8_t> runs_near(const CellMesh& mesh, const Digest& points, const CutPlane& plane);

/// Calls `visit` with the index and the corners of each crossed cell in one row of a grid.
void for_each_crossed_in_row(const Sides& sides, Block row, CornerList first, const auto& visit) {
    // Each byte of a word stands for a cell.
    static_assert(std::endian::native == std::endian::little);
    constexpr std::size_t lanes = sizeof(std::uint64_t);
    constexpr std::uint64_t lowest_bits = 0x0101010101010101;
    std::array<MeshIndex, 8> origin{};
    std::ranges::copy(first, origin.begin());
    for (std::size_t done = 0; done < row.size(); done += lanes) {
        const std::size_t count = std::min(lanes, row.size() - done);
        std::uint64_t all = 0;
        for (const MeshIndex corner : first) {
            const std::uint8_t* const next = &sides.of_points[corner + done];
            std::uint64_t own = 0;
            if (count == lanes) std::memcpy(&own, next, lanes);
            for (std::size_t i = 0; count < lanes && i < count; ++i) own |= std::uint64_t{next[i]} << 8 * i;
            all |= own;
        }
        std::uint64_t crossed =
            all / Sides::below & all / Sides::above & ~(all / Sides::unknown) & lowest_bits;
        for (; crossed != 0; crossed &= crossed - 1) {
            const std::size_t along = done + std::countr_zero(crossed) / 8;
            std::array<MeshIndex, 8> corners = origin;
            for (MeshIndex& corner : corners) corner += static_cast<MeshIndex>(along);
            visit(row.begin + along, CornerList(corners.data(), first.size()));
        }
    }
}

/// The same for a block of any mesh.
void for_each_crossed_cell(const Connectivity& mesh, const Sides& sides, Block cells, const auto& visit) {
    if (mesh.is_grid())
        return for_each_row(mesh, cells, [&](Block row, CornerList first) {
            for_each_crossed_in_row(sides, row, first, visit);
        });
    static_assert(default_block_size % Sides::cells_in_run == 0);
    for (std::size_t first = cells.begin; first < cells.end; first += Sides::cells_in_run) {
        if (!sides.is_near.empty() && sides.is_near[first / Sides::cells_in_run] == 0) continue;
        for_each_cell(mesh, {first, std::min(cells.end, first + Sides::cells_in_run), 0},
                      [&](std::size_t cell, CornerList corners) {
                          if (Sides::is_crossed(sides.of_cell(corners))) visit(cell, corners);
                      });
    }
}

}  // namespace oscar::geometry
