#pragma once

// Measures the cells of a mesh's highest dimension, and the patches on their sides, one at a time.

#include "geometry/meshes/area_element.hpp"
#include "geometry/meshes/cell_shapes.hpp"
#include "geometry/meshes/local_frames.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// It must be used by only one thread.
class CellMeasure {
public:
    explicit CellMeasure(const CellMesh& mesh)
        : mesh_(mesh), cells_(*mesh.cells), dimension_(highest_dimension(cells_)) {}

    bool is_highest(std::size_t cell) const { return dimension_of(cells_.type_of(cell)) == dimension_; }
    bool is_patch(std::size_t cell) const { return dimension_of(cells_.type_of(cell)) == dimension_ - 1; }

    /// Calls `visit` with the corners of each side. A patch is its own one side, and lower cells have none.
    void for_each_side(std::size_t cell, const auto& visit) {
        if (is_highest(cell)) {
            shapes_.for_each_side(cells_, cell, [&](std::span<const MeshIndex> corners) {
                if (!corners.empty()) visit(corners);
            });
        } else if (is_patch(cell)) {
            visit(outline_of(cell));
        }
    }
    std::size_t side_count(std::size_t cell);

    Vec3 mean_of(std::span<const MeshIndex> points) const {
        Vec3 sum(0);
        for (const MeshIndex point : points) sum += Vec3(mesh_.point_at(point));
        return sum * (1 / static_cast<double>(points.size()));
    }

    /// Sets the members below. The cell must have sides.
    void measure(std::size_t cell);

    std::vector<AreaElement> sides;  ///< Their areas point out of the cell.
    Vec3 centre{0};                  ///< The centroid, from the mesh's origin.
    double size = 0;                 ///< A volume, an area or a length. A patch has 0.
    Vec3 normal{0};                  ///< Only in a mesh of surface cells, and 0 for a patch.

private:
    std::span<const MeshIndex> outline_of(std::size_t cell) {
        return shapes_.outline(cells_.type_of(cell), cells_.corners_of(cell, scratch_));
    }
    AreaElement element_of(std::span<const MeshIndex> corners);
    bool measure_if_parallelepiped(std::span<const MeshIndex> corners);
    void add_cones(const Vec3& inside);
    void steady_centre(std::size_t cell);

    const CellMesh& mesh_;
    const Connectivity& cells_;
    int dimension_;
    CellShapes shapes_;
    std::array<MeshIndex, 8> scratch_{};
    std::vector<Vec3> positions_;
    std::vector<std::pair<int, double>> brick_sides_;  ///< The axis that each side faces along, and its sign.
};

}  // namespace oscar::geometry
