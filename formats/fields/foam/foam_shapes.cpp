#include "formats/fields/foam/foam_shapes.hpp"

#include <algorithm>
#include <numeric>

namespace oscar::formats {
namespace {

/// The faces of a range of cells: first those that each owns, and then the others, both in ascending order. A
/// face whose normal points into the cell is there as `~face`.
class FacesOfCells {
public:
    FacesOfCells(const FoamPolyMesh& mesh, std::size_t begin, std::size_t end)
        : begin_(static_cast<std::uint32_t>(begin)),
          count_(static_cast<std::uint32_t>(end - begin)),
          starts_(count_ + 2, 0) {
        Buffer<Side> sides;
        sides.reserve(std::size_t{7} * count_ + FoamFaceCells::block_size);
        add_sides(mesh.owner, 0, sides);
        add_sides(mesh.neighbour, ~0, sides);
        for (const Side& side : sides) ++starts_[side.cell + 2];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        faces_.resize(sides.size());
        for (const Side& side : sides) faces_[starts_[side.cell + 1]++] = side.face;
    }

    std::span<const MeshIndex> operator[](std::size_t cell) const {
        return {faces_.data() + starts_[cell], faces_.data() + starts_[cell + 1]};
    }

    /// Whether its faces lie far apart in the files.
    bool is_scattered() const { return faces_seen_ > 2 * faces_.size(); }

private:
    struct Side {
        std::uint32_t cell;
        MeshIndex face;
    };

    /// Few blocks have any, unless the mesh is numbered at random.
    void add_sides(const FoamFaceCells& all, MeshIndex flip, Buffer<Side>& sides) {
        const PackedArray<MeshIndex> cells{{all.cells.bytes.view, nullptr}};
        const std::uint32_t begin = begin_;
        const std::uint32_t count = count_;
        for (std::size_t block = 0; block < all.ranges.size(); ++block) {
            if (all.ranges[block].second < begin || all.ranges[block].first >= begin + count) continue;
            const std::size_t first = block * FoamFaceCells::block_size;
            const std::size_t end = std::min(first + FoamFaceCells::block_size, cells.size());
            sides.resize(sides.size() + end - first);
            Side* next = &sides[sides.size() - (end - first)];
            for (std::size_t face = first; face < end; ++face) {
                const std::uint32_t cell = static_cast<std::uint32_t>(cells[face]) - begin;
                *next = {cell, static_cast<MeshIndex>(face) ^ flip};
                next += cell < count ? 1 : 0;
            }
            sides.resize(next - sides.data());
            faces_seen_ += end - first;
        }
    }

    std::uint32_t begin_;
    std::uint32_t count_;
    Buffer<std::uint32_t> starts_;
    Buffer<MeshIndex> faces_;
    std::size_t faces_seen_ = 0;
};

std::size_t face_on(MeshIndex side) {
    return side < 0 ? ~side : side;
}

/// The corners of a quadrilateral, or of a triangle with its second corner twice. A comparison gives -1 in
/// each lane where it holds.
using Quad = MeshIndex __attribute__((vector_size(16)));

Quad rotated(Quad corners) {
    return __builtin_shufflevector(corners, corners, 1, 2, 3, 0);
}

Quad reversed(Quad corners) {
    return __builtin_shufflevector(corners, corners, 3, 2, 1, 0);
}

/// For each corner of the base, the far end of the edge of `side` that leaves it there, or else -1.
Quad ends_of_edges(Quad base, Quad side) {
    const Quad is_on_base = (side == base[0]) | (side == base[1]) | (side == base[2]) | (side == base[3]);
    Quad next = rotated(side | is_on_base);
    Quad ends = ~Quad{};
#pragma GCC unroll 4
    for (int turn = 0; turn < 4; ++turn) {
        ends &= next | (side != base);
        side = rotated(side);
        next = rotated(next);
    }
    return ends;
}

CellType type_with_faces(std::size_t triangles, std::size_t quads) {
    if (triangles == 0 && quads == 6) return hexahedron_cell;
    if (triangles == 2 && quads == 3) return wedge_cell;
    if (triangles == 4 && quads == 1) return pyramid_cell;
    return triangles == 4 && quads == 0 ? tetra_cell : polyhedron_cell;
}

class CellAssembler {
public:
    CellAssembler(const FoamPolyMesh& mesh, const FoamPiece& piece) : mesh_(mesh), piece_(piece) {}

    void add(std::span<const MeshIndex> faces) {
        if (faces.size() < 4) mesh_.refuse_open_cell();
        if (faces.size() > max_sides || !add_simple(faces)) add_polyhedron(faces);
    }

    geometry::ConnectivityBuilder cells;

private:
    static constexpr std::size_t max_sides = 6;

    FoamPolyMesh::Face face_of(MeshIndex side) const { return mesh_.face(face_on(side)); }

    Quad corners_of(FoamPolyMesh::Face face) const {
        const PackedArray<MeshIndex>& points = mesh_.face_points;
        if (face.size == 4) return points.items_at<Quad>(face.begin);
        const MeshIndex second = points[face.begin + 1];
        return Quad{points[face.begin], second, second, points[face.begin + 2]};
    }

    /// Returns false if the cell has none of the four simple shapes.
    bool add_simple(std::span<const MeshIndex> faces) {
        std::array<Quad, max_sides> sides;
        std::size_t triangles = 0;
        std::size_t last_triangle = 0;
        std::size_t last_quad = 0;
        Quad is_unknown{};
        for (std::size_t i = 0; i < faces.size(); ++i) {
            const FoamPolyMesh::Face face = face_of(faces[i]);
            if (face.size > 4) return false;
            const Quad corners = corners_of(face);
            sides[i] = Quad{} + faces[i] < 0 ? reversed(corners) : corners;
            is_unknown |= (corners < 0) | (corners >= static_cast<MeshIndex>(mesh_.point_count));
            triangles += 4 - face.size;
            (face.size == 3 ? last_triangle : last_quad) = i;
        }
        if ((is_unknown[0] | is_unknown[1] | is_unknown[2] | is_unknown[3]) != 0) mesh_.refuse_point();
        const CellType type = type_with_faces(triangles, faces.size() - triangles);
        if (type == polyhedron_cell) return false;
        const bool is_on_quad = type == hexahedron_cell || type == pyramid_cell;
        const Quad outward = sides[is_on_quad ? last_quad : last_triangle];
        // Only a wedge's base faces outwards in VTK.
        const Quad base = type == wedge_cell ? outward : reversed(outward);
        Quad top = ~Quad{};
        for (std::size_t i = 0; i < faces.size(); ++i) {
            const Quad ends = ends_of_edges(base, sides[i]);
            top = top < 0 ? ends : top;
        }
        return is_on_quad ? add_corners<4>(type, base, top) : add_corners<3>(type, base, top);
    }

    /// The base's corners come first, and then the far ends of the edges that leave it, if they are distinct.
    template <std::size_t Count>
    bool add_corners(CellType type, Quad base, Quad top) {
        const bool is_pointed = type == pyramid_cell || type == tetra_cell;
        const Quad is_missing = (top < 0) | (top == rotated(top)) | (top == rotated(rotated(top)));
        const bool is_prism = Count == 4
                                  ? (is_missing[0] | is_missing[1] | is_missing[2] | is_missing[3]) == 0
                                  : std::min({top[0], top[1], top[3]}) >= 0 && top[0] != top[1] &&
                                        top[0] != top[3] && top[1] != top[3];
        if (is_pointed ? top[0] < 0 : !is_prism) return false;
        std::array<MeshIndex, 2 * Count> corners;
        for (std::size_t i = 0; i < Count; ++i) {
            const std::size_t lane = i + 1 == Count ? 3 : i;
            corners[i] = piece_.joined_point(base[lane]);
            corners[Count + i] = piece_.joined_point(top[is_pointed ? 0 : lane]);
        }
        cells.add_cell(type, std::span(corners).first(is_pointed ? Count + 1 : 2 * Count));
        return true;
    }

    void add_polyhedron(std::span<const MeshIndex> faces) {
        stream_.assign(1, static_cast<MeshIndex>(faces.size()));
        for (const MeshIndex side : faces) {
            const FoamPolyMesh::Face face = face_of(side);
            stream_.push_back(static_cast<MeshIndex>(face.size));
            for (std::size_t i = 0; i < face.size; ++i)
                stream_.push_back(
                    piece_.joined_point(mesh_.point_at(face.begin + (side < 0 ? face.size - 1 - i : i))));
        }
        cells.add_polyhedron(stream_);
    }

    const FoamPolyMesh& mesh_;
    const FoamPiece& piece_;
    std::vector<MeshIndex> stream_;
};

}  // namespace

geometry::ConnectivityBuilder foam_cells_between(const FoamPolyMesh& mesh, const FoamPiece& piece,
                                                 std::size_t begin, std::size_t end) {
    const FacesOfCells faces(mesh, begin, end);
    CellAssembler assembler(mesh, piece);
    assembler.cells.types.reserve(end - begin);
    assembler.cells.offsets.reserve(end - begin + 1);
    assembler.cells.corners.reserve(8 * (end - begin));
    // A face takes two reads from memory, of which the second depends on the first.
    constexpr std::size_t lead = 6;
    const std::size_t prefetched =
        faces.is_scattered() && end - begin > 2 * lead ? end - begin - 2 * lead : 0;
    for (std::size_t cell = 0; cell < end - begin; ++cell) {
        if (cell < prefetched) {
            for (const MeshIndex side : faces[cell + 2 * lead]) mesh.prefetch_offset(face_on(side));
            for (const MeshIndex side : faces[cell + lead]) mesh.prefetch_points(face_on(side));
        }
        assembler.add(faces[cell]);
    }
    return std::move(assembler.cells);
}

}  // namespace oscar::formats
