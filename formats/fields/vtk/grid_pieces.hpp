#pragma once

// The extents and coordinates of VTK's structured grids, and the assembly of a mesh from its pieces.

#include "formats/fields/common/part_memo.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::formats {

/// The indices that a grid's points have along each axis.
struct GridExtent {
    using Indices = glm::vec<3, std::int64_t>;
    Indices first{0};
    Indices dimensions{0};

    /// From VTK's six numbers: the first and last index on each axis. Throws if they are invalid or too far
    /// apart.
    static GridExtent of(const std::vector<double>& numbers);
    std::size_t point_count() const {
        return static_cast<std::size_t>(dimensions.x * dimensions.y * dimensions.z);
    }
    geometry::SharedCells mesh(bool is_lattice) const;
};

/// Where the points of an image are.
struct ImageFrame {
    Vec3 origin{0};
    Mat3 steps{1};  ///< From one point to the next along each axis.

    /// `direction` is a row-major matrix. Any argument may be empty, for its default.
    static ImageFrame of(const std::vector<double>& origin, const std::vector<double>& spacing,
                         const std::vector<double>& direction);
    PointSet corners(const GridExtent& extent) const;
    bool operator==(const ImageFrame&) const = default;
};

/// The points of a rectilinear grid. Throws unless each axis has a coordinate for each index.
PointSet rectilinear_points(const GridExtent& extent, const std::array<std::vector<double>, 3>& axes);

/// A mesh as a file has it, with its ghosts.
struct MeshPiece {
    CellMesh geometry;
    std::optional<GridExtent> extent;
    std::optional<ImageFrame> frame;
};

/// Pieces of a structured grid become one grid over their combined extent, however they overlap, with any
/// gaps hidden. Other pieces are joined where they touch.
CellMesh assemble_pieces(std::vector<MeshPiece> pieces, const PartMemo& memo);

}  // namespace oscar::formats
