#include "geometry/meshes/hull.hpp"

#include <fmt/core.h>
#include <libqhull_r/libqhull_r.h>

#include <algorithm>
#include <cstdio>
#include <map>

#include "base/error.hpp"

namespace oscar::geometry {
namespace {

struct Qhull {
    Qhull() { qh_zero(&state, messages); }
    Qhull(const Qhull&) = delete;
    Qhull& operator=(const Qhull&) = delete;
    ~Qhull() {
        int unfreed = 0;
        qh_freeqhull(&state, 0);
        qh_memfreeshort(&state, &unfreed, &unfreed);
        if (messages != nullptr) std::fclose(messages);
    }

    FILE* messages = std::fopen("/dev/null", "we");
    qhT state{};
};

}  // namespace

Polyhedron convex_hull(std::span<const Vec3> points, int max_corners) {
    std::vector<Vec3> given(points.begin(), points.end());
    // Qhull starts from four corners, and adds the furthest point each time. Finding that point takes time in
    // proportion to the number of faces, so it is done only where it matters.
    std::string options =
        std::ssize(given) > max_corners ? fmt::format("qhull Qt Q9 TA{}", max_corners - 4) : "qhull Qt";
    Qhull qhull;
    if (given.size() < 4 || qh_new_qhull(&qhull.state, 3, static_cast<int>(given.size()), &given[0].x, 0,
                                         options.data(), nullptr, qhull.messages) != 0) {
        throw Error("a convex hull needs four points that are not in one plane");
    }
    // Stopping early leaves its faces untidy, so the corners that it found are wrapped once more.
    if (static_cast<int>(given.size()) > max_corners) {
        std::vector<Vec3> corners;
        for (const vertexT* corner = qhull.state.vertex_list; corner->next != nullptr;
             corner = corner->next) {
            if (corner->deleted == 0)
                corners.emplace_back(corner->point[0], corner->point[1], corner->point[2]);
        }
        return convex_hull(corners, 2 * max_corners);
    }
    Polyhedron hull;
    std::map<int, std::uint32_t> index_of;
    for (const facetT* face = qhull.state.facet_list; face->next != nullptr; face = face->next) {
        Triangle& triangle = hull.triangles.emplace_back();
        for (int i = 0; i < 3; ++i) {
            const int id =
                qh_pointid(&qhull.state, static_cast<vertexT*>(SETelem_(face->vertices, i))->point);
            const auto [entry, is_new] = index_of.emplace(id, hull.points.size());
            if (is_new) hull.points.push_back(given[id]);
            triangle.at(i) = entry->second;
        }
        const Vec3& first = hull.points[triangle[0]];
        const Vec3 normal = glm::cross(hull.points[triangle[1]] - first, hull.points[triangle[2]] - first);
        if (glm::dot(normal, Vec3(face->normal[0], face->normal[1], face->normal[2])) < 0)
            std::swap(triangle[1], triangle[2]);
    }
    return hull;
}

std::set<std::vector<int>> delaunay_cells(std::span<const Vec3> points, int dimension) {
    std::vector<double> given;
    for (const Vec3& point : points) {
        for (int axis = 0; axis < dimension; ++axis) given.push_back(point[axis]);
    }
    // Faces are merged within a margin that is well above rounding.
    std::string options = "qhull d Qz C-1e-9";
    Qhull qhull;
    if (qh_new_qhull(&qhull.state, dimension, static_cast<int>(points.size()), given.data(), 0,
                     options.data(), nullptr, qhull.messages) != 0)
        throw Error("these points cannot be joined into cells");
    std::set<std::vector<int>> cells;
    for (const facetT* face = qhull.state.facet_list; face->next != nullptr; face = face->next) {
        if (face->upperdelaunay != 0) continue;
        std::vector<int> corners(qh_setsize(&qhull.state, face->vertices));
        for (std::size_t i = 0; i < corners.size(); ++i)
            corners[i] = qh_pointid(&qhull.state, static_cast<vertexT*>(SETelem_(face->vertices, i))->point);
        std::ranges::sort(corners);
        if (corners.back() < std::ssize(points)) cells.insert(std::move(corners));
    }
    return cells;
}

}  // namespace oscar::geometry
