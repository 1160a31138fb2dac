#include "geometry/cuts/contour_cases.hpp"

#include <numeric>

#include "geometry/cuts/piece_cutter.hpp"

namespace oscar::geometry {
namespace {

/// A short diagonal is best. One that lies in a face is worst, since the next cell may have it too.
double diagonal_cost(const CutEdge& a, const CutEdge& b, const CellPattern& pattern) {
    const auto holds_both = [&](const CellPattern::Face& face) {
        return std::ranges::all_of(std::array{a.below, a.above, b.below, b.above}, [&](MeshIndex corner) {
            return std::ranges::count(face.corners, corner) > 0;
        });
    };
    const std::vector<Vec3>& at = pattern.nodes;
    return glm::distance(at[a.below] + at[a.above], at[b.below] + at[b.above]) +
           (std::ranges::any_of(pattern.faces, holds_both) ? 100 : 0);
}

/// Cuts off one corner of the loop after another.
void add_loop(ContourCase& made, std::span<const CutEdge> loop, const CellPattern& pattern) {
    const std::size_t first = made.edges.size();
    for (const CutEdge& edge : loop)
        made.edges.push_back({static_cast<std::uint8_t>(edge.below), static_cast<std::uint8_t>(edge.above)});
    made.loop_sizes.push_back(static_cast<std::uint8_t>(loop.size()));
    std::vector<std::uint8_t> left(loop.size());
    std::iota(left.begin(), left.end(), first);
    while (left.size() >= 3) {
        const auto after = [&](std::size_t i, std::size_t steps) { return left[(i + steps) % left.size()]; };
        std::vector<double> costs(left.size());
        for (std::size_t i = 0; i < costs.size(); ++i)
            costs[i] = diagonal_cost(loop[left[i] - first], loop[after(i, 2) - first], pattern);
        const std::size_t best = std::ranges::min_element(costs) - costs.begin();
        made.triangles.push_back({left[best], after(best, 1), after(best, 2)});
        std::erase(left, after(best, 1));
    }
}

ContourCases cases_of(std::uint8_t type) {
    const std::size_t count = node_count_of(type);
    CellShapes shapes;
    const CellPattern& pattern = shapes.of(type, count);
    const Vec3 mean =
        std::reduce(pattern.nodes.begin(), pattern.nodes.end(), Vec3(0)) / static_cast<double>(count);
    ContourCases table{std::vector<ContourCase>(std::size_t{1} << count)};
    for (const Vec3& node : pattern.nodes) table.ideal_corners.emplace_back(node - mean);
    PieceFaces faces;
    for (const CellPattern::Face& face : pattern.faces) {
        for (const MeshIndex corner : face.corners) faces.add(corner);
        faces.close();
    }
    const CellMesh ideal{{.points = std::vector(table.ideal_corners)}};
    Sides sides{Buffer<std::uint8_t>(count)};
    PieceCutter cutter(ideal, sides);
    for (std::size_t bits = 0; bits < table.cases.size(); ++bits) {
        for (std::size_t i = 0; i < count; ++i)
            sides.of_points[i] = (bits >> i & 1U) != 0 ? Sides::below : Sides::above;
        cutter.cut(faces);
        const LoopList<CutEdge>& loops = cutter.contours();
        for (std::size_t i = 0; i < loops.size(); ++i) add_loop(table.cases[bits], loops[i], pattern);
    }
    return table;
}

template <CellType Type>
const ContourCases* kept_cases() {
    static const ContourCases table = cases_of(Type);
    return &table;
}

}  // namespace

const ContourCases* ContourCases::of(std::uint8_t type) {
    switch (type) {
        case tetra_cell: return kept_cases<tetra_cell>();
        case voxel_cell: return kept_cases<voxel_cell>();
        case hexahedron_cell: return kept_cases<hexahedron_cell>();
        case wedge_cell: return kept_cases<wedge_cell>();
        case pyramid_cell: return kept_cases<pyramid_cell>();
        default: return nullptr;
    }
}

bool ContourCases::is_mirrored(const CellMesh& mesh, std::span<const MeshIndex> corners) const {
    // These are the axes of the linear map that fits the cell best, but for a factor that keeps their hand.
    const Vec3f first = mesh.point_at(corners[0]);
    Vec3f u(0);
    Vec3f v(0);
    Vec3f w(0);
    for (std::size_t i = 1; i < corners.size(); ++i) {
        const Vec3f offset = mesh.point_at(corners[i]) - first;
        u += offset * ideal_corners[i].x;
        v += offset * ideal_corners[i].y;
        w += offset * ideal_corners[i].z;
    }
    return glm::dot(glm::cross(Vec3(u), Vec3(v)), Vec3(w)) < 0;
}

}  // namespace oscar::geometry
