#include "formats/fields/foam/foam_face_geometry.hpp"

namespace oscar::formats {
namespace {

struct FaceMeasure {
    Vec3 centre;
    Vec3 area;  ///< The normal, with the length of the area.
};

FaceMeasure measure_face(std::span<const MeshIndex> corners, std::span<const Vec3> points) {
    Vec3 mean(0);
    for (const MeshIndex corner : corners) mean += points[corner] / static_cast<double>(corners.size());
    Vec3 area(0);
    Vec3 moment(0);
    double weight = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const Vec3 a = points[corners[i]] - mean;
        const Vec3 b = points[corners[(i + 1) % corners.size()]] - mean;
        const Vec3 own = glm::cross(a, b) / 2.0;
        area += own;
        weight += glm::length(own);
        moment += glm::length(own) * (a + b) / 3.0;
    }
    return {weight > 0 ? mean + moment / weight : mean, area};
}

/// Visits faces that are all wound alike. A simple shape is a base, which rises to a top or to an apex.
void for_each_face_of_cell(const CellLists<SharedArray>& cells, std::size_t cell, const auto& visit) {
    const std::uint8_t type = cells.types[cell];
    if (type == polyhedron_cell) return cells.for_each_face_of_polyhedron(cell, visit);
    std::array<MeshIndex, 8> scratch{};
    const std::span<const MeshIndex> corners = cells.corners_of(cell, scratch);
    const std::size_t count = type == hexahedron_cell || type == pyramid_cell ? 4 : 3;
    const std::span<const MeshIndex> top = corners.subspan(count);
    std::reverse_copy(corners.begin(), top.begin(), scratch.begin());
    visit(std::span(scratch).first(count));
    if (top.size() > 1) visit(top);
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t next = (i + 1) % count;
        const std::array side{corners[i], corners[next], top[next % top.size()], top[i % top.size()]};
        visit(std::span(side).first(top.size() > 1 ? 4 : 3));
    }
}

/// The mean of the centres of the pyramids on its sides, by their volumes.
Vec3 centre_of_cell(const std::vector<FaceMeasure>& sides) {
    Vec3 mean(0);
    for (const FaceMeasure& side : sides) mean += side.centre;
    mean /= static_cast<double>(sides.size());
    Vec3 moment(0);
    double weight = 0;
    for (const auto& [centre, area] : sides) {
        const double pyramid = glm::dot(area, centre - mean);
        weight += pyramid;
        moment += pyramid * 0.75 * (centre - mean);
    }
    return weight != 0 ? mean + moment / weight : mean;
}

}  // namespace

FoamFaceGeometry::FoamFaceGeometry(const FoamBoundary& boundary, std::size_t count,
                                   const CellLists<SharedArray>& cells, std::span<const Vec3> points)
    : normals(count), distances(count) {
    constexpr std::size_t block_size = 1 << 12;
    const auto measure_block = [&](Block block) {
        std::vector<FaceMeasure> sides;
        for (std::size_t face = block.begin; face < block.end; ++face) {
            sides.clear();
            for_each_face_of_cell(cells, boundary.owners[face], [&](std::span<const MeshIndex> corners) {
                sides.push_back(measure_face(corners, points));
            });
            const auto [centre, area] = measure_face(boundary.face(face), points);
            normals[face] = glm::normalize(area);
            distances[face] = glm::dot(normals[face], centre - centre_of_cell(sides));
        }
    };
    for_each_block(count, measure_block, block_size);
}

}  // namespace oscar::formats
