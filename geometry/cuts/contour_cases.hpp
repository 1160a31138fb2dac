#pragma once

// Tables of how a level cuts the common solids, as in marching cubes. They are worked out from each solid's
// faces when it is first met.

#include <array>
#include <vector>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The contour of a cell, wound to face what is below.
struct ContourCase {
    /// The cut edges, loop after loop: each one's corner that is below, and the one above.
    std::vector<std::array<std::uint8_t, 2>> edges;
    std::vector<std::uint8_t> loop_sizes;
    std::vector<std::array<std::uint8_t, 3>> triangles;  ///< They index `edges`.
};

struct ContourCases {
    static constexpr std::size_t max_edges = 12;

    std::vector<ContourCase> cases;    ///< By a bit for each corner that is below.
    std::vector<Vec3f> ideal_corners;  ///< Relative to their mean.

    /// Null for a type that has no table.
    static const ContourCases* of(std::uint8_t type);
    /// Whether a cell is the mirror image of the ideal one, so that its contour must be turned round.
    bool is_mirrored(const CellMesh& mesh, std::span<const MeshIndex> corners) const;
};

}  // namespace oscar::geometry
