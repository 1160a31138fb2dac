#include "geometry/meshes/linear_pieces.hpp"

#include <cmath>
#include <set>

#include "geometry/meshes/hull.hpp"

namespace oscar::geometry {
namespace {

using NodeLoop = std::vector<MeshIndex>;

constexpr double ideal_slack = 1e-7;

/// Moves the nodes so that each face is a square or an equilateral triangle.
std::vector<Vec3> regular_nodes(const CellPattern& pattern) {
    const auto is_triangle = [](const CellPattern::Face& face) { return face.corners.size() == 3; };
    const std::ptrdiff_t triangles = std::ranges::count_if(pattern.faces, is_triangle);
    const bool is_pyramid = triangles == 4 && pattern.faces.size() == 5;
    Mat3 skew(1);
    if (triangles > 0) skew[1] = {0.5, std::sqrt(0.75), 0};
    if (triangles == 4) skew[2] = {0.5, std::sqrt(1.0 / 12), std::sqrt(2.0 / 3)};
    std::vector<Vec3> nodes = pattern.nodes;
    for (Vec3& at : nodes)
        at = is_pyramid ? Vec3((at.x - 0.5) * (1 - at.z), (at.y - 0.5) * (1 - at.z), at.z * std::sqrt(0.5))
                        : skew * at;
    return nodes;
}

Vec3 normal_of_loop(const NodeLoop& loop, std::span<const Vec3> nodes) {
    return glm::cross(nodes[loop[1]] - nodes[loop[0]], nodes[loop[2]] - nodes[loop[0]]);
}

Vec3 mean_of_nodes(const NodeLoop& some, std::span<const Vec3> nodes) {
    Vec3 mean(0);
    for (const MeshIndex node : some) mean += nodes[node] / static_cast<double>(some.size());
    return mean;
}

/// Orders the corners of a convex polygon anticlockwise about `normal`, from the first.
NodeLoop wound_about(NodeLoop loop, const Vec3& normal, std::span<const Vec3> nodes) {
    std::sort(loop.begin() + 1, loop.end(), [&, first = loop[0]](MeshIndex a, MeshIndex b) {
        return glm::dot(normal_of_loop({first, a, b}, nodes), normal) > ideal_slack;
    });
    return loop;
}

/// The faces of a convex solid of a few corners, wound outwards. There are none if it is flat.
CellPattern::Piece convex_faces(const NodeLoop& corners, std::span<const Vec3> nodes) {
    const Vec3 middle = mean_of_nodes(corners, nodes);
    std::set<NodeLoop> faces;
    const auto try_plane = [&](const NodeLoop& three) {
        Vec3 normal = unit_or_zero(normal_of_loop(three, nodes));
        if (glm::dot(normal, middle - nodes[three[0]]) > 0) normal = -normal;
        NodeLoop face;
        for (const MeshIndex corner : corners) {
            const double height = glm::dot(normal, nodes[corner] - nodes[three[0]]);
            if (height > ideal_slack) return;
            if (height > -ideal_slack) face.push_back(corner);
        }
        if (face.size() < corners.size()) faces.insert(wound_about(face, normal, nodes));
    };
    for (std::size_t i = 0; i < corners.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            for (std::size_t k = 0; k < j; ++k) try_plane({corners[i], corners[j], corners[k]});
        }
    }
    return {faces.begin(), faces.end()};
}

void add_parts(CellPattern::Face& face, const std::vector<CellPattern::Piece>& pieces,
               std::span<const Vec3> nodes) {
    const Vec3 normal = normal_of_loop(face.corners, nodes);
    const auto is_in_face = [&](MeshIndex node) {
        return std::abs(glm::dot(normal, nodes[node] - nodes[face.corners[0]])) < ideal_slack;
    };
    for (const CellPattern::Piece& piece : pieces) {
        for (const NodeLoop& loop : piece) {
            if (std::ranges::all_of(loop, is_in_face)) face.parts.push_back(loop);
        }
    }
}

}  // namespace

void add_linear_pieces(std::uint8_t type, CellPattern& pattern) {
    if (!is_higher_order(type)) {
        CellPattern::Piece& whole = pattern.pieces.emplace_back();
        for (CellPattern::Face& face : pattern.faces) whole.push_back(face.parts.emplace_back(face.corners));
        return;
    }
    const std::vector<Vec3> nodes = regular_nodes(pattern);
    const int dimension = dimension_of(type);
    const NodeLoop& first_face = pattern.faces[0].corners;
    const Vec3 first_normal = normal_of_loop(first_face, nodes);
    for (const NodeLoop& corners : delaunay_cells(nodes, dimension)) {
        CellPattern::Piece piece = dimension == 3
                                       ? convex_faces(corners, nodes)
                                       : CellPattern::Piece{wound_about(corners, first_normal, nodes)};
        if (piece.empty() || glm::length(normal_of_loop(piece[0], nodes)) < ideal_slack) continue;
        // Pieces are wound as the cell's own faces are.
        if (glm::dot(first_normal, mean_of_nodes(corners, nodes) - nodes[first_face[0]]) > ideal_slack)
            for (NodeLoop& face : piece) std::ranges::reverse(face);
        pattern.pieces.push_back(std::move(piece));
    }
    for (CellPattern::Face& face : pattern.faces) add_parts(face, pattern.pieces, nodes);
}

}  // namespace oscar::geometry
