#pragma once

// Finds what lies across each side of the cells of a mesh's highest dimension: another cell, a patch, or
// nothing. A patch is a cell of one dimension less, as solvers write their boundaries, and is its own one
// side.

#include "geometry/gradients/stencil.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// The links of all sides, in the order of `CellMeasure::for_each_side`. This is the only large table: it
/// holds first the keys by which sides are matched, then their areas, and at last the weights.
struct CellSides {
    std::span<StencilLink> of(std::size_t cell) {
        return {links.data() + starts[cell], links.data() + starts[cell + 1]};
    }
    std::span<const StencilLink> of(std::size_t cell) const {
        return {links.data() + starts[cell], links.data() + starts[cell + 1]};
    }

    Buffer<std::uint32_t> starts;
    Buffer<StencilLink> links;
};

/// Matches the sides that share their corners, and leaves the weights unset. Throws if there are 2^32 or
/// more.
CellSides sides_matched_by_corners(const CellMesh& mesh);

}  // namespace oscar::geometry
