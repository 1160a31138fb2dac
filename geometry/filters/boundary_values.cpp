#include "geometry/filters/boundary_values.hpp"

#include <algorithm>
#include <unordered_map>

#include "geometry/filters/gradients.hpp"

namespace oscar::geometry {
namespace {

/// For each point of the boundary, whether it has a value beyond those of all its cells, which no mean has.
std::vector<bool> points_beyond_cells(const CellMesh& mesh, const CellGraph& graph, const Field& on_cells,
                                      const Field& at_points) {
    const std::size_t width = on_cells.width();
    const FieldValues inner(on_cells);
    const FieldValues outer(at_points);
    // Two bits for each component: that no cell so far has as much, and that none has as little.
    std::vector<std::uint8_t> marks(mesh.point_count());
    for (const CellGraph::Boundary& side : graph.open_sides) {
        for (const MeshIndex corner : side.corners) marks[corner] = (1U << 2 * width) - 1;
    }
    const double rounding = inner.is_wide() ? 1e-12 : 2e-5;
    std::array<MeshIndex, 8> scratch{};
    for (std::size_t cell = 0; cell < on_cells.item_count(); ++cell) {
        for (const MeshIndex point : mesh.cells->corners_of(cell, scratch)) {
            for (std::size_t c = 0; c < width && marks[point] != 0; ++c) {
                const double excess = outer[point * width + c] - inner[cell * width + c];
                const double slack = rounding * std::abs(inner[cell * width + c]);
                marks[point] &= ~(((excess > slack ? 0U : 1U) | (excess < -slack ? 0U : 2U)) << 2 * c);
            }
        }
    }
    return {marks.begin(), marks.end()};
}

}  // namespace

std::vector<double> boundary_values(const CellMesh& mesh, const CellGraph& graph, const Field& on_cells,
                                    const Field& at_points) {
    const std::size_t width = on_cells.width();
    const FieldValues given(at_points);
    const std::vector<bool> is_beyond = points_beyond_cells(mesh, graph, on_cells, at_points);
    const auto is_stated = [&](MeshIndex point) { return is_beyond[point]; };
    const auto is_uniform = [&](const CellGraph::Boundary& side) {
        for (const MeshIndex point : side.corners) {
            for (std::size_t c = 0; c < width; ++c) {
                if (given[point * width + c] != given[side.corners[0] * width + c]) return false;
            }
        }
        return side.corners.size() > 1;
    };
    std::unordered_multimap<MeshIndex, Vec3f> uniform_walls;  // their normals, by their points
    for (const CellGraph::Boundary& side : graph.open_sides) {
        if (!std::ranges::all_of(side.corners, is_stated) || !is_uniform(side)) continue;
        for (const MeshIndex corner : side.corners) uniform_walls.emplace(corner, side.normal);
    }

    std::vector<double> values(graph.open_sides.size() * width, NAN);
    for (std::size_t i = 0; i < graph.open_sides.size(); ++i) {
        const CellGraph::Boundary& side = graph.open_sides[i];
        // Where two walls meet, the points have the mean of both. So a wall of one value keeps it up to its
        // rim.
        const auto on_wall = std::ranges::find_if(side.corners, [&](MeshIndex point) {
            const auto [first, last] = uniform_walls.equal_range(point);
            return std::any_of(
                first, last, [&](const auto& wall) { return glm::dot(wall.second, side.normal) > 0.99999F; });
        });
        const std::span<const MeshIndex> sources =
            on_wall != side.corners.end() ? std::span(on_wall, 1) : std::span(side.corners);
        if (!std::ranges::all_of(sources, is_stated)) continue;
        Bounds spread;
        Vec3 mean(0);
        for (const MeshIndex point : sources) {
            spread.add(vector_in(given, point, static_cast<int>(width)));
            mean += vector_in(given, point, static_cast<int>(width)) / static_cast<double>(sources.size());
        }
        // The points are interpolated along the wall, so they serve only if far more changes across it.
        const double jump =
            glm::distance(mean, vector_in(FieldValues(on_cells), side.cell, static_cast<int>(width)));
        if (jump > 10 * spread.radius()) std::copy_n(&mean.x, width, &values[i * width]);
    }
    return values;
}

}  // namespace oscar::geometry
