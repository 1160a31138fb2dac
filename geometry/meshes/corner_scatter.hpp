#pragma once

// Passes values from cells to their points on all cores, with no list of the cells round each point. Each
// thread owns a range of the points, and goes through the cells that may touch it. So a point meets its cells
// in ascending order, however many threads there are.

#include <functional>

#include "geometry/meshes/subset.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

struct CellCorner {
    std::uint32_t point;
    std::uint32_t cell;
};

/// The cells round some points, in ascending order.
struct CellsAround {
    Buffer<std::size_t> starts;
    Buffer<std::uint32_t> cells;

    std::span<const std::uint32_t> operator[](std::size_t point) const {
        return {cells.data() + starts[point], cells.data() + starts[point + 1]};
    }
};

/// What it is made from must outlive it.
class CornerScatter {
public:
    using Visitor = std::function<void(std::span<const CellCorner>)>;
    using CellVisitor = std::function<void(Block cells)>;

    /// With a subset, only its points are visited, by their numbers in it.
    explicit CornerScatter(const CellMesh& mesh, const Subset* subset = nullptr)
        : mesh_(mesh.cells.get()), all_points_(mesh.point_count()), subset_(subset) {}
    CornerScatter(std::span<const Triangle> triangles, std::size_t points, const Subset* subset = nullptr)
        : triangles_(triangles), all_points_(points), subset_(subset) {}

    std::size_t point_count() const { return subset_ != nullptr ? subset_->size() : all_points_; }
    /// Calls `visit` with batches of corners. Calls that overlap in time have no point in common. If there is
    /// no subset, `visit_cells` may be given instead a batch of cells, whose points are near each other in
    /// memory.
    void run(const Visitor& visit, const CellVisitor& visit_cells = {}) const;
    CellsAround cells_around() const;

private:
    const Connectivity* mesh_ = nullptr;
    std::span<const Triangle> triangles_;
    std::size_t all_points_;
    const Subset* subset_;
};

}  // namespace oscar::geometry
