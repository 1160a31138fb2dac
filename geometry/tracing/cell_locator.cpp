#include "geometry/tracing/cell_locator.hpp"

#include "base/for_each_block.hpp"
#include "geometry/meshes/local_frames.hpp"

namespace oscar::geometry {

CellLocator::CellLocator(CellMesh mesh) : mesh_(std::move(mesh)) {
    // Tracers go between two steps of a mesh that may move.
    index_ = mesh_.cells->memo->cache("cell locator", 2).get(hash_items(mesh_.points), [&] {
        return mesh_.cells->is_lattice ? index_of_lattice() : index_of_cells();
    });
}

CellLocator::Index CellLocator::index_of_lattice() const {
    Index index;
    for (const Vec3f& corner : mesh_.points) index.bounds.add(corner);
    Mat3 steps(0);
    std::vector<int> axes;
    for (int axis = 0; axis < 3; ++axis) {
        if (mesh_.cells->grid[axis] == 1) continue;
        const Vec3 side = Vec3(mesh_.points[1U << static_cast<unsigned>(axis)]) - Vec3(mesh_.points[0]);
        steps[static_cast<int>(axes.size())] = side / (mesh_.cells->grid[axis] - 1.0);
        axes.push_back(axis);
    }
    const auto count = static_cast<int>(axes.size());
    const Mat3 duals = glm::transpose(glm::inverse(completed_frame(steps, count)));
    Mat3 by_axes(0);
    for (int i = 0; i < count; ++i) by_axes[axes[i]] = duals[i];
    index.to_lattice = glm::transpose(by_axes);
    return index;
}

CellLocator::Index CellLocator::index_of_cells() const {
    const Connectivity& cells = *mesh_.cells;
    const int dimension = highest_dimension(cells);
    const auto box_of_nodes = [&](std::size_t cell) {
        FloatBox box;
        if (dimension < 0 || dimension_of(cells.type_of(cell)) != dimension) return box;
        std::array<MeshIndex, 8> scratch{};
        for (const MeshIndex node : cells.corners_of(cell, scratch)) box.add(mesh_.points[node]);
        return box;
    };
    const auto box_of = [&](std::uint32_t cell) {
        return with_bulge(box_of_nodes(cell), cells.type_of(cell));
    };
    Index index{.boxes = BoxForest(cells.cell_count(), box_of)};
    const auto measure = [&](Block block) {
        FloatBox box;
        for (std::size_t cell = block.begin; cell < block.end; ++cell) box.add(box_of_nodes(cell));
        return Bounds{box.low, box.high};
    };
    if (std::has_single_bit(cells.dimensions)) {
        index.bounds = CellMesh{{.points = mesh_.points}}.bounds();
    } else {
        for (const Bounds& own : map_blocks(cells.cell_count(), measure)) index.bounds.add(own);
    }
    return index;
}

std::array<MeshIndex, 8> CellLocator::lattice_cells_at(const Vec3& position) const {
    const std::array<MeshIndex, 3>& grid = mesh_.cells->grid;
    const Vec3 counts = glm::max(Vec3(grid[0], grid[1], grid[2]) - 1.0, 1.0);
    const Vec3 place = index_->to_lattice * (position - Vec3(mesh_.points[0]));
    std::array<MeshIndex, 8> cells{};
    cells.fill(-1);
    if (!std::isfinite(place.x + place.y + place.z)) return cells;
    const glm::ivec3 low = glm::clamp(place - 2e-6 * counts, Vec3(0), counts - 1.0);
    const glm::ivec3 high = glm::clamp(place + 2e-6 * counts, Vec3(0), counts - 1.0);
    const glm::ivec3 sides = counts;
    for (unsigned i = 0; i < cells.size(); ++i) {
        const glm::ivec3 back(i & 1U, i >> 1U & 1U, i >> 2U);
        const glm::ivec3 at = high - back;
        if (glm::all(glm::greaterThanEqual(at, low))) cells[i] = at.x + sides.x * (at.y + sides.y * at.z);
    }
    return cells;
}

}  // namespace oscar::geometry
