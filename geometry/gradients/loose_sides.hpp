#pragma once

// Matches the sides that share their corners with no other, where one lies on another, as at hanging nodes
// and between blocks. The larger then gives way to one side for each that it meets.

#include "geometry/gradients/cell_sides.hpp"

namespace oscar::geometry {

/// A side or a patch that shares its corners with no other.
struct LooseSide {
    std::uint32_t side;
    MeshIndex cell;
    Vec3 centre;
    Vec3f area;
    float reach;  ///< From the cell's centroid to the side.
    bool is_patch;
    std::uint32_t corner_count;
    std::size_t first_corner;
};

struct LooseSides {
    /// Joins lists in their order.
    static LooseSides joined(const std::vector<LooseSides>& lists);
    void add(LooseSide side, std::span<const MeshIndex> own_corners);
    std::span<const MeshIndex> corners_of(const LooseSide& side) const {
        return std::span(corners).subspan(side.first_corner, side.corner_count);
    }
    std::size_t bytes() const {
        return sizeof(LooseSide) * sides.size() + sizeof(MeshIndex) * corners.size();
    }

    Buffer<LooseSide> sides;
    Buffer<MeshIndex> corners;
};

/// The part of a cell's side on which a smaller one lies.
struct PartOfSide {
    MeshIndex cell;
    MeshIndex across;
    Vec3 centre;
    Vec3f area;
};

struct PositionMatches {
    std::vector<PartOfSide> parts;  ///< Sorted by their cells.
    /// The sides with nothing across them. Their links have them as items, which are numbered after the
    /// cells.
    LooseSides open;
};

PositionMatches match_by_position(const CellMesh& mesh, const LooseSides& loose, CellSides& sides);

}  // namespace oscar::geometry
