#pragma once

// All of an OpenFOAM mesh that stays the same while its points move. The cells of all regions come first, and
// the faces of any patches that are shown follow them, each patch with points of its own.

#include "formats/fields/foam/foam_boundary.hpp"
#include "formats/fields/foam/foam_cells.hpp"

namespace oscar::formats {

/// For each patch of the `FoamBoundary`, 1 if it is shown.
using ShownPatches = std::vector<std::uint8_t>;

class FoamTopology {
public:
    struct Cells {
        std::shared_ptr<const Connectivity> connectivity;
        Field parts;

        std::size_t bytes() const { return connectivity->bytes() + parts.values.bytes(); }
    };
    /// How many choices of patches are remembered.
    static constexpr std::size_t max_choices = 8;

    FoamTopology(const FoamStepFiles& files, const std::vector<FoamPolyMesh>& meshes,
                 std::vector<FoamPiece> numbered);

    std::size_t cell_count() const { return pieces.back().first_cell + pieces.back().cell_count; }
    std::size_t point_count() const { return pieces.back().end_point; }
    std::shared_ptr<const FoamSurface> surface_of(const ShownPatches& shown) const;
    /// `points` are those of the inside and of that surface.
    std::shared_ptr<const Cells> cells_with(const ShownPatches& shown,
                                            const SharedArray<Vec3f>& points) const;
    std::size_t bytes() const;

    std::vector<FoamPiece> pieces;
    FoamBoundary boundary;
    FoamCells inside;
    /// The faces of the walls and openings, for averaging their values. Its points have no positions.
    CellMesh walls;
    SharedArray<std::uint32_t> wall_points;  ///< For each of them, that of the inside.

private:
    void make_walls();
    void name_parts(const FoamStepFiles& files);
    Field parts_with(const ShownPatches& shown) const;

    std::vector<std::string> part_names_;
    std::vector<float> parts_of_patches_;
    ExtensibleArray<float> parts_of_cells_;
    mutable Memo memo_;
};

}  // namespace oscar::formats
