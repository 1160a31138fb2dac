#include "geometry/proximity/tabulated_shape.hpp"

#include <algorithm>

namespace oscar::geometry {
namespace {

// Directions are the cells of a cube's faces. Shells are even in 1 / distance, as the nearest point is.
constexpr int cells_on_edge = 24;
constexpr int shells = 10;

int cell_of(double share, int cells) {
    return std::min(static_cast<int>(share * cells), cells - 1);
}

}  // namespace

TabulatedShape::TabulatedShape(const ProximityShape& searched, const Vec3& proportions)
    : searched_(searched),
      proportions_(proportions),
      reach_(0.55 * glm::length((searched.bounds.high - searched.bounds.low) * proportions)),
      points_(std::size_t{6} * cells_on_edge * cells_on_edge * shells, glm::vec3(NAN)) {
    bounds = searched.bounds;
}

const glm::vec3& TabulatedShape::point_for(const Vec3& way, double nearness) const {
    const Vec3 sizes = magnitudes(way);
    const int axis = sizes.x > std::max(sizes.y, sizes.z) ? 0 : (sizes.y > sizes.z ? 1 : 2);
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    const double scale = 0.5 / sizes[axis];
    const int column = cell_of(0.5 + way[first] * scale, cells_on_edge);
    const int row = cell_of(0.5 + way[second] * scale, cells_on_edge);
    const int shell = cell_of(nearness, shells);
    const int face = 2 * axis + (way[axis] < 0 ? 1 : 0);
    glm::vec3& point = points_[((shell * 6 + face) * cells_on_edge + row) * cells_on_edge + column];
    if (!std::isnan(point.x)) return point;

    Vec3 direction(0);
    direction[axis] = way[axis] < 0 ? -1 : 1;
    direction[first] = (2 * column + 1.0) / cells_on_edge - 1;
    direction[second] = (2 * row + 1.0) / cells_on_edge - 1;
    const Vec3 middle = glm::normalize(direction) * (reach_ * shells / (shell + 0.5));
    const Proximity found = searched_.nearest(Placement(scaling(proportions_)),
                                              bounds.centre() * proportions_ + middle, infinity);
    return point = glm::vec3((middle + found.offset) / proportions_);
}

Proximity TabulatedShape::nearest(const Placement& placement, const Vec3& position, double limit) const {
    const Vec3 from_centre = placement.unturned(position) - bounds.centre() * placement.scales;
    const Vec3 way = from_centre / placement.scales * proportions_;
    const double nearness = reach_ / glm::length(way);
    // A shape that is large for the search's radius is an obstacle, and no bird.
    if (!(nearness < 1) || reach_ * placement.scales.x > 0.5 * limit * proportions_.x)
        return searched_.nearest(placement, position, limit);
    const Vec3 offset = Vec3(point_for(way, nearness)) * placement.scales - from_centre;
    return {placement.axes * offset, glm::length(offset)};
}

}  // namespace oscar::geometry
