#pragma once

// Numbers the cells and points of all regions and processors as those of one mesh. Points that processors
// share become one, so that values there come from the cells of all.

#include "formats/fields/foam/foam_poly_mesh.hpp"

namespace oscar::formats {

/// A region, or one processor's piece of it.
struct FoamPiece {
    std::size_t folder = 0;
    std::size_t region = 0;
    std::size_t first_cell = 0;
    std::size_t cell_count = 0;
    std::size_t point_count = 0;  ///< As its files have them.
    /// The points of the joined mesh that no earlier piece has.
    std::size_t first_point = 0;
    std::size_t end_point = 0;
    Buffer<MeshIndex> joined_points;  ///< Empty if it shares none with an earlier piece.
    std::vector<FoamPatch> patches;

    MeshIndex joined_point(std::size_t point) const {
        return joined_points.empty() ? static_cast<MeshIndex>(first_point + point) : joined_points[point];
    }
};

/// For each piece, the points that others may have too, in ascending order.
struct FoamRims {
    std::vector<std::vector<MeshIndex>> points;

    static FoamRims of(const std::vector<FoamPolyMesh>& meshes);
    std::size_t bytes() const;
};

/// A point that is at the position of one of an earlier piece.
struct FoamWeld {
    MeshIndex piece;
    MeshIndex point;
    MeshIndex earlier_piece;
    MeshIndex earlier_point;
};

/// They are in order of piece and point.
std::vector<FoamWeld> find_foam_welds(const FoamStepFiles& files, const std::vector<FoamPoints>& points,
                                      const FoamRims& rims);
std::vector<FoamPiece> number_foam_pieces(const FoamStepFiles& files, const std::vector<FoamPoints>& points,
                                          const std::vector<FoamPolyMesh>& meshes,
                                          const std::vector<FoamWeld>& welds);

}  // namespace oscar::formats
