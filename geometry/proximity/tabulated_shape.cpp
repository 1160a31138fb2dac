#include "geometry/proximity/tabulated_shape.hpp"

#include <algorithm>

namespace oscar::geometry {
namespace {

// Far away, directions are the cells of a cube's faces, and shells are even in 1 / distance, as the nearest
// point is. Near by, the cells are cubes.
constexpr int directions_on_edge = 24;
constexpr int shells = 6;
constexpr int cubes_on_edge = 28;

/// Which of the cells from -1 to 1 holds the value.
int cell_of(double value, int cells) {
    return std::min(static_cast<int>((value + 1) * 0.5 * cells), cells - 1);
}

double middle_of(int cell, int cells) {
    return (2 * cell + 1.0) / cells - 1;
}

}  // namespace

TabulatedShape::TabulatedShape(const ProximityShape& searched, const Vec3& proportions)
    : searched_(searched),
      proportions_(proportions),
      reach_(0.55 * glm::length((searched.bounds.high - searched.bounds.low) * proportions)),
      far_cells_(std::size_t{6} * directions_on_edge * directions_on_edge * shells),
      near_cells_(std::size_t{cubes_on_edge} * cubes_on_edge * cubes_on_edge) {
    bounds = searched.bounds;
}

TabulatedShape::Cell TabulatedShape::search_from(const Vec3& way) const {
    const Placement placement(scaling(proportions_));
    const Vec3 position = bounds.centre() * proportions_ + way;
    const Proximity found = searched_.nearest(placement, position, infinity);
    if (found.distance > 0) return {glm::vec3((way + found.offset) / proportions_)};
    return {glm::vec3(found.offset), true};
}

const TabulatedShape::Cell& TabulatedShape::far_cell(const Vec3& way, double nearness) const {
    const Vec3 sizes = magnitudes(way);
    const int axis = sizes.x > std::max(sizes.y, sizes.z) ? 0 : (sizes.y > sizes.z ? 1 : 2);
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    const int column = cell_of(way[first] / sizes[axis], directions_on_edge);
    const int row = cell_of(way[second] / sizes[axis], directions_on_edge);
    const int shell = cell_of(2 * nearness - 1, shells);
    const int face = 2 * axis + (way[axis] < 0 ? 1 : 0);
    Cell& cell = far_cells_[((shell * 6 + face) * directions_on_edge + row) * directions_on_edge + column];
    if (!std::isnan(cell.point.x)) return cell;
    Vec3 direction(way[axis] < 0 ? -1 : 1);
    direction[first] = middle_of(column, directions_on_edge);
    direction[second] = middle_of(row, directions_on_edge);
    return cell = search_from(glm::normalize(direction) * (reach_ * shells / (shell + 0.5)));
}

const TabulatedShape::Cell& TabulatedShape::near_cell(const Vec3& way) const {
    int index = 0;
    Vec3 middle(0);
    for (int axis = 0; axis < 3; ++axis) {
        const int along = cell_of(way[axis] / reach_, cubes_on_edge);
        index = index * cubes_on_edge + along;
        middle[axis] = middle_of(along, cubes_on_edge) * reach_;
    }
    Cell& cell = near_cells_[index];
    return std::isnan(cell.point.x) ? cell = search_from(middle) : cell;
}

Proximity TabulatedShape::nearest(const Placement& placement, const Vec3& position, double limit) const {
    // A shape that is large for the search's radius is an obstacle, and no bird.
    if (reach_ == 0 || reach_ * placement.scales.x > limit * proportions_.x)
        return searched_.nearest(placement, position, limit);
    const Vec3 from_centre = placement.unturned(position) - bounds.centre() * placement.scales;
    const Vec3 way = from_centre / placement.scales * proportions_;
    const double nearness = reach_ / glm::length(way);
    const Cell& cell = nearness < 1 ? far_cell(way, nearness) : near_cell(way);
    if (cell.is_inside) return {placement.axes * Vec3(cell.point), 0};
    const Vec3 offset = Vec3(cell.point) * placement.scales - from_centre;
    return {placement.axes * offset, glm::length(offset)};
}

}  // namespace oscar::geometry
