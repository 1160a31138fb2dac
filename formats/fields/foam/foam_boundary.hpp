#pragma once

// The faces on the boundary of an OpenFOAM mesh, which are all that is kept of its faces.

#include "formats/fields/foam/foam_pieces.hpp"

namespace oscar::formats {

/// The patches of all pieces, but for those between processors, on the points and cells of the joined mesh.
struct FoamBoundary {
    struct Patch {
        std::string name;  ///< With that of its region.
        std::size_t region = 0;
        bool is_constraint = false;
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    /// Also tells each piece's patches where they are here.
    FoamBoundary(const FoamStepFiles& files, const std::vector<FoamPolyMesh>& meshes,
                 std::vector<FoamPiece>& pieces);

    std::span<const MeshIndex> face(std::size_t index) const {
        return {corners.data() + offsets[index], corners.data() + offsets[index + 1]};
    }

    std::vector<Patch> patches;
    /// The faces of walls and openings come first, and those of constraints after them.
    std::size_t wall_count = 0;
    Buffer<MeshIndex> owners;
    Buffer<MeshOffset> offsets;
    Buffer<MeshIndex> corners;

private:
    void lay_out(const FoamStepFiles& files, std::vector<FoamPiece>& pieces);
};

/// Some faces of the boundary as cells, with points of their own.
struct FoamSurface {
    /// Its points and corners are numbered from these on.
    FoamSurface(std::size_t points_before, std::size_t corners_before)
        : first_point(points_before), offsets(1, static_cast<MeshOffset>(corners_before)) {}

    /// Adds faces that share their points with each other, and with none that it has.
    void add(const FoamBoundary& boundary, std::size_t begin, std::size_t end);
    std::size_t bytes() const;

    std::size_t first_point;
    Buffer<std::uint32_t> sources;  ///< For each of its points, that of the inside.
    Buffer<std::uint8_t> types;
    Buffer<MeshOffset> offsets;
    Buffer<MeshIndex> corners;
};

}  // namespace oscar::formats
