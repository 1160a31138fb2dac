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

void CellLocator::find_candidates(const Vec3& position, double margin, std::vector<MeshIndex>& cells) const {
    const Connectivity& mesh = *mesh_.cells;
    cells.clear();
    if (mesh.is_lattice) return add_lattice_cells(position, cells);
    index_->boxes.search(FloatBox::around(position, margin), [&](MeshIndex cell) { cells.push_back(cell); });
    if (mesh.is_grid() || cells.size() < 2) return;
    // They may lie anywhere in memory, so they are fetched side by side.
    for (const MeshIndex cell : cells) __builtin_prefetch(&mesh.types[cell]);
    for (const MeshIndex cell : cells) __builtin_prefetch(&mesh.corners[mesh.offsets[cell]]);
    for (const MeshIndex cell : cells) {
        for (MeshOffset at = mesh.offsets[cell]; at < mesh.offsets[cell + 1]; ++at)
            __builtin_prefetch(&mesh_.points[mesh.corners[at]]);
    }
}

void CellLocator::add_lattice_cells(const Vec3& position, std::vector<MeshIndex>& cells) const {
    const std::array<MeshIndex, 3>& grid = mesh_.cells->grid;
    const Vec3 counts = glm::max(Vec3(grid[0], grid[1], grid[2]) - 1.0, 1.0);
    const Vec3 place = index_->to_lattice * (position - Vec3(mesh_.points[0]));
    if (!std::isfinite(place.x + place.y + place.z)) return;
    const glm::ivec3 low = glm::clamp(place - 2e-6 * counts, Vec3(0), counts - 1.0);
    const glm::ivec3 high = glm::clamp(place + 2e-6 * counts, Vec3(0), counts - 1.0);
    const glm::ivec3 sides = counts;
    for (int z = low.z; z <= high.z; ++z) {
        for (int y = low.y; y <= high.y; ++y) {
            for (int x = low.x; x <= high.x; ++x) cells.push_back(x + sides.x * (y + sides.y * z));
        }
    }
}

}  // namespace oscar::geometry
