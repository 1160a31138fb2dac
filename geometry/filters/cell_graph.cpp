#include "geometry/filters/cell_graph.hpp"

#include <algorithm>
#include <numeric>

#include "base/archive.hpp"

namespace oscar::geometry {
namespace {

/// The pieces of a split cell are the tetrahedra and pyramids round a point that only they have, as their
/// apex.
std::vector<MeshIndex> wholes_of_pieces(const CellMesh& mesh, const Field& field) {
    const Connectivity& cells = *mesh.cells;
    const auto is_cone = [](std::uint8_t type) { return type == tetra_cell || type == pyramid_cell; };
    if (std::ranges::none_of(cells.types, is_cone)) return {};
    constexpr int min_pieces = 4;
    std::vector<int> pieces(mesh.point_count());  // far below 0 for a point with any other use
    for (std::size_t cell = 0; cell < cells.types.size(); ++cell) {
        for (MeshOffset at = cells.offsets[cell]; at < cells.offsets[cell + 1]; ++at) {
            int& count = pieces[cells.corners[at]];
            count = is_cone(cells.types[cell]) && at + 1 == cells.offsets[cell + 1] ? count + 1 : INT32_MIN;
        }
    }
    std::vector<MeshIndex> wholes(cells.types.size());
    std::iota(wholes.begin(), wholes.end(), 0);
    std::vector<MeshIndex> first_pieces(pieces.size(), -1);
    bool is_any_split = false;
    for (MeshIndex cell = 0; cell < std::ssize(wholes); ++cell) {
        const MeshIndex apex = is_cone(cells.types[cell]) ? cells.corners[cells.offsets[cell + 1] - 1] : -1;
        if (apex < 0 || pieces[apex] < min_pieces) continue;
        if (first_pieces[apex] < 0) first_pieces[apex] = cell;
        wholes[cell] = first_pieces[apex];
        const auto values_of = [&](MeshIndex one) { return &field.values[one * field.width()]; };
        const auto are_alike = [](float a, float b) { return !(a < b || a > b); };
        if (!std::equal(values_of(cell), values_of(cell) + field.width(), values_of(wholes[cell]), are_alike))
            return {};
        is_any_split = true;
    }
    return is_any_split ? wholes : std::vector<MeshIndex>();
}

void join_split_cells(CellSides& all, const std::vector<MeshIndex>& wholes) {
    const std::vector<Vec3> old_centres = all.centres;
    for (MeshIndex cell = 0; cell < std::ssize(wholes); ++cell) {
        const MeshIndex whole = wholes[cell];
        if (whole == cell || !(all.sizes[cell] > 0)) continue;
        all.sizes[whole] += all.sizes[cell];
        all.centres[whole] =
            glm::mix(all.centres[whole], all.centres[cell], all.sizes[cell] / all.sizes[whole]);
    }
    for (CellSides::Side& side : all.sides) {
        const Vec3 shift = old_centres[side.cell] - all.centres[wholes[side.cell]];
        side.reach += static_cast<float>(glm::dot(unit_or_zero(side.area), shift));
        side.cell = wholes[side.cell];
        if (side.across != CellSides::nothing) side.across = wholes[side.across];
    }
}

/// Beyond a sharp crease, a surface's values rise along another plane. So a cell does without that neighbour
/// if it has one on its far side.
void part_at_creases(std::span<CellGraph::Link> links, std::size_t cell, const std::vector<Vec3f>& normals) {
    constexpr float min_cosine = 0.55F;
    const auto cosine = [&](const CellGraph::Link& link) {
        const bool is_surface = link.item < std::ssize(normals) && normals[link.item] != Vec3f(0);
        return is_surface ? std::abs(glm::dot(normals[cell], normals[link.item])) : NAN;
    };
    for (CellGraph::Link& link : links) {
        const auto stands_in = [&](const CellGraph::Link& other) {
            return cosine(other) >= min_cosine && glm::dot(other.weight, link.weight) < 0;
        };
        if (cosine(link) < min_cosine && std::ranges::any_of(links, stands_in))
            link = {static_cast<MeshIndex>(cell), Vec3f(0)};
    }
}

/// On a curved surface, neighbours lie out of a cell's plane. This changes their weights so that the field's
/// slope across that plane cancels, unless that leaves too little of the slopes along it.
void allow_for_curvature(std::span<CellGraph::Link> links, std::size_t cell, const Vec3& normal,
                         const CellGraph& graph) {
    const auto offset_of = [&](const CellGraph::Link& link) {
        return link.item < std::ssize(graph.starts) - 1 ? graph.centres[link.item] - graph.centres[cell]
                                                        : Vec3(0);
    };
    Mat3 response = glm::outerProduct(normal, normal);
    Vec3 leak(0);  // what a unit slope across the plane adds to the gradient
    Vec3 lean(0);
    double squared_heights = 0;
    for (const CellGraph::Link& link : links) {
        const double height = glm::dot(offset_of(link), normal);
        const Vec3 along = offset_of(link) - height * normal;
        response += glm::outerProduct(Vec3(link.weight), along);
        leak += height * Vec3(link.weight);
        lean += height * along;
        squared_heights += height * height;
    }
    if (glm::length(leak) < 1e-4) return;
    const double kept = glm::determinant(response - glm::outerProduct(leak, lean / squared_heights));
    if (!(kept > std::max(0.3 * glm::determinant(response), 0.1))) return;
    for (CellGraph::Link& link : links)
        link.weight -= Vec3f(leak * glm::dot(offset_of(link), normal) / squared_heights);
}

CellGraph graph_of(const CellMesh& mesh, const std::vector<MeshIndex>& wholes) {
    CellSides all(mesh);
    if (!wholes.empty()) join_split_cells(all, wholes);
    CellGraph graph{.centres = std::move(all.centres), .wholes = wholes};
    for (auto& [index, corners] : all.open_sides) {
        CellSides::Side& side = all.sides[index];
        side.across = static_cast<MeshIndex>(graph.centres.size());
        Vec3 sum(0);
        for (const MeshIndex corner : corners) sum += Vec3(mesh.point_at(corner));
        graph.centres.push_back(sum / static_cast<double>(corners.size()));
        graph.open_sides.push_back({side.cell, unit_or_zero(side.area), std::move(corners)});
    }
    std::erase_if(all.sides, [](const CellSides::Side& side) {
        return side.across == CellSides::nothing || side.across == side.cell;
    });
    graph.starts.resize(all.sizes.size() + 1);
    for (const CellSides::Side& side : all.sides) ++graph.starts[side.cell + 1];
    std::partial_sum(graph.starts.begin(), graph.starts.end(), graph.starts.begin());
    graph.links.resize(all.sides.size());
    std::vector<std::uint32_t> next = graph.starts;
    for (const auto& [cell, across, area, reach] : all.sides) {
        const double distance = glm::dot(unit_or_zero(area), graph.centres[across] - graph.centres[cell]);
        const double share = distance > 0 ? std::clamp(reach / distance, 0.0, 1.0) : 0;
        graph.links[next[cell]++] = {across,
                                     Vec3(area) * (all.sizes[cell] > 0 ? share / all.sizes[cell] : 0)};
    }
    for (std::size_t cell = 0; cell < all.normals.size(); ++cell) {
        const auto links = std::span(graph.links).subspan(graph.starts[cell], graph.links_of(cell).size());
        part_at_creases(links, cell, all.normals);
        allow_for_curvature(links, cell, all.normals[cell], graph);
    }
    return graph;
}

}  // namespace

std::shared_ptr<const CellGraph> cell_graph_of(const CellMesh& mesh, const Field& field) {
    const std::vector<MeshIndex> wholes = wholes_of_pieces(mesh, field);
    return mesh.cells->memo->cache("cell graph").get(hash_of(hash_items(mesh.points), wholes.empty()), [&] {
        return graph_of(mesh, wholes);
    });
}

}  // namespace oscar::geometry
