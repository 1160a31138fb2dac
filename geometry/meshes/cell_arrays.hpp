#pragma once

// Writes the cells of a new mesh on all cores. Blocks of them are counted, and then each is written at its
// place.

#include "geometry/meshes/cell_loops.hpp"
#include "geometry/meshes/subset.hpp"

namespace oscar::geometry {

/// The lengths of a mesh's lists, or a place in each of them.
struct CellCounts {
    std::size_t cells = 0;
    std::size_t corners = 0;
    std::size_t faces = 0;

    void operator+=(const CellCounts& more) {
        cells += more.cells;
        corners += more.corners;
        faces += more.faces;
    }
};

/// What a cell of the type adds to `Connectivity::dimensions`.
inline unsigned dimension_bit(std::uint8_t type) {
    return (1U << static_cast<unsigned>(dimension_of(type) + 1)) / 2;
}

class CellArrays {
public:
    /// Throws if there are too many cells to number.
    explicit CellArrays(const CellCounts& total);

    /// Writes a cell, and moves `at` past it. `faces` is a polyhedron's stream, and is otherwise empty.
    void write(CellCounts& at, std::uint8_t type, CornerList corners, std::span<const MeshIndex> faces,
               const auto& new_index) {
        MeshIndex* out = corners_.data() + at.corners;
        for (const MeshIndex corner : corners) *out++ = static_cast<MeshIndex>(new_index(corner));
        if (!face_offsets_.empty())
            face_offsets_[at.cells] = faces.empty() ? -1 : static_cast<MeshOffset>(at.faces);
        if (!faces.empty()) write_faces(&faces_[at.faces], faces, new_index);
        at += {1, corners.size(), faces.size()};
        offsets_[at.cells] = static_cast<MeshOffset>(at.corners);
        types_[at.cells - 1] = type;
    }

    CellLists<SharedArray> finish();

private:
    static void write_faces(MeshIndex* out, std::span<const MeshIndex> faces, const auto& new_index) {
        out[0] = faces[0];
        for (std::size_t at = 1; at < faces.size();) {
            out[at] = faces[at];
            for (MeshIndex left = faces[at++]; left > 0; --left, ++at)
                out[at] = static_cast<MeshIndex>(new_index(faces[at]));
        }
    }

    Buffer<std::uint8_t> types_;
    Buffer<MeshOffset> offsets_;
    Buffer<MeshIndex> corners_;
    Buffer<MeshOffset> face_offsets_;
    Buffer<MeshIndex> faces_;
};

/// Some cells of a mesh, to be copied whole to the start of another. Both arguments must outlive it.
class WholeCells {
public:
    WholeCells(const Connectivity& mesh, std::span<const std::uint32_t> cells);

    const CellCounts& counts() const { return total_; }
    /// A bit for each dimension that they have.
    std::uint8_t dimensions() const { return dimensions_; }
    void write(CellArrays& arrays, const Subset& points) const;

private:
    const Connectivity& mesh_;
    std::span<const std::uint32_t> cells_;
    std::vector<CellCounts> starts_;
    CellCounts total_;
    std::uint8_t dimensions_ = 0;
};

/// Marks the points of some cells.
void mark_points_of(const Connectivity& mesh, std::span<const std::uint32_t> cells, Marks& points);

}  // namespace oscar::geometry
