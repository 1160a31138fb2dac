#pragma once

// What each type of cell looks like: its faces, its sides, its linear pieces and the slopes of its shape
// functions. The order of nodes is VTK's.

#include <algorithm>
#include <map>

#include "base/math.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::geometry {

/// A type of cell, in the numbers of the cell's own nodes.
struct CellPattern {
    struct Face {
        std::vector<MeshIndex> corners;  ///< In order round the face.
        std::vector<MeshIndex> triangles;
        std::vector<std::vector<MeshIndex>> parts;  ///< The faces of pieces that lie in it.
    };
    /// The corners round each face of a solid piece, or round a flat one.
    using Piece = std::vector<std::vector<MeshIndex>>;
    /// The derivatives of one node's shape function by the parametric coordinates.
    struct Slope {
        MeshIndex node;
        Vec3 by_axes;
    };

    std::vector<Vec3> nodes;  ///< Their parametric coordinates.
    std::vector<Face> faces;  ///< A surface cell is its own one face.
    /// For each node, the slopes there of the other nodes' functions, where they are not 0.
    std::vector<std::vector<Slope>> slopes;
    std::vector<Piece> pieces;        ///< See linear_pieces.hpp. A linear cell is its own one piece.
    std::vector<MeshIndex> mirrored;  ///< An order of the nodes that turns the cell inside out.
};

/// Whether cells of the type may have nodes other than their corners.
inline bool is_higher_order(std::uint8_t type) {
    return type >= line3_cell && type != polyhedron_cell;
}

/// Is equal for faces with the same corners in any order. A corner that comes twice, as in a collapsed brick,
/// counts once.
struct FaceKey {
    MeshIndex lowest = INT32_MAX;
    std::uint64_t hash = 0;

    static FaceKey of(std::span<const MeshIndex> loop, const Connectivity& mesh) {
        FaceKey key;
        for (std::size_t i = 0; i < loop.size(); ++i) {
            if (i > 0 && (loop[i] == loop[i - 1] || loop[i] == loop[0])) continue;
            const MeshIndex point =
                mesh.coincident_points.empty() ? loop[i] : mesh.coincident_points[loop[i]];
            key.lowest = std::min(key.lowest, point);
            const std::uint64_t mixed = (point + 1ULL) * 0x9E3779B97F4A7C15;
            key.hash += (mixed ^ mixed >> 29U) * 0xBF58476D1CE4E5B9;
        }
        return key;
    }
};

/// It must be used by only one thread, but is cheap to make, since patterns last as long as the process. A
/// span that it gives holds until the next call.
class CellShapes {
public:
    /// For a surface or a solid whose type is not a polygon, a strip or a polyhedron.
    const CellPattern& of(std::uint8_t type, std::size_t node_count) {
        if (const std::pair key(type, node_count); key != last_key_) {
            last_pattern_ = &find(type, node_count);
            last_key_ = key;
        }
        return *last_pattern_;
    }
    /// The corners round a surface cell, the two ends of a line, or a lone point.
    std::span<const MeshIndex> outline(std::uint8_t type, std::span<const MeshIndex> nodes);

    /// Calls `visit` with the corners of each face of a solid, each edge of a surface, or each end of a line.
    void for_each_side(const Connectivity& mesh, std::size_t cell, const auto& visit) {
        const std::uint8_t type = mesh.type_of(cell);
        if (type == polyhedron_cell) return mesh.for_each_face_of_polyhedron(cell, visit);
        std::array<MeshIndex, 8> scratch{};
        std::array<MeshIndex, 6> side{};
        const std::span<const MeshIndex> nodes = mesh.corners_of(cell, scratch);
        if (const int dimension = dimension_of(type); dimension < 3) {
            const std::span<const MeshIndex> loop = outline(type, nodes);
            for (std::size_t i = 0; i < loop.size(); ++i) {
                side = {loop[i], loop[(i + 1) % loop.size()]};
                visit(std::span<const MeshIndex>(side).first(dimension));
            }
            return;
        }
        for (const CellPattern::Face& face : of(type, nodes.size()).faces) {
            for (std::size_t i = 0; i < face.corners.size(); ++i) side[i] = nodes[face.corners[i]];
            visit(std::span<const MeshIndex>(side).first(face.corners.size()));
        }
    }

private:
    const CellPattern& find(std::uint8_t type, std::size_t node_count);

    std::map<std::pair<std::uint8_t, std::size_t>, const CellPattern*> patterns_;
    std::pair<std::uint8_t, std::size_t> last_key_{};
    const CellPattern* last_pattern_ = nullptr;
    std::vector<MeshIndex> outline_;
};

/// The nodes of a line in their order along it.
std::vector<MeshIndex> path_of_line(std::uint8_t type, std::span<const MeshIndex> nodes);

}  // namespace oscar::geometry
