#include "geometry/meshes/mesh_edges.hpp"

#include <algorithm>

#include "geometry/meshes/point_index.hpp"

namespace oscar::geometry {

std::vector<MeshEdge> edges_of(const TriangleMesh& mesh) {
    const SharedArray<Vec3f>& points = mesh.points;
    PointIndex known;
    std::vector<std::uint32_t> welded(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
        welded[i] = known.try_emplace(points[i], static_cast<std::int32_t>(i)).first->second;

    struct HalfEdge {
        Bond ends;
        std::uint32_t face;
        bool is_reversed;
        auto operator<=>(const HalfEdge&) const = default;
    };
    std::vector<HalfEdge> sides;
    std::vector<Vec3f> normals(mesh.triangles.size());
    for (std::uint32_t face = 0; face < normals.size(); ++face) {
        const Triangle& corners = mesh.triangles[face];
        normals[face] = unit_or_zero(glm::cross(Vec3(points[corners[1]] - points[corners[0]]),
                                                Vec3(points[corners[2]] - points[corners[0]])));
        for (std::size_t i = 0; i < 3 && normals[face] != Vec3f(0); ++i) {
            const auto [low, high] = std::minmax(welded[corners[i]], welded[corners[(i + 1) % 3]]);
            sides.push_back({{low, high}, face, low != welded[corners[i]]});
        }
    }
    std::sort(sides.begin(), sides.end());

    std::vector<MeshEdge> edges;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        const HalfEdge& side = sides[i];
        if (edges.empty() || edges.back().ends != side.ends) {
            edges.push_back({side.ends, {side.face, side.face}, 1, 1});
        } else if (MeshEdge& edge = edges.back(); ++edge.face_count == 2) {
            edge.faces[1] = side.face;
            const float cosine = glm::dot(normals[edge.faces[0]], normals[side.face]);
            edge.normal_cosine = side.is_reversed != sides[i - 1].is_reversed ? cosine : -cosine;
        }
    }
    return edges;
}

}  // namespace oscar::geometry
