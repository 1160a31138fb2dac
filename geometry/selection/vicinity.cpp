#include "geometry/selection/vicinity.hpp"

#include <algorithm>

namespace oscar::geometry {

Vicinity::Vicinity(const ParticleSet& geometry, const std::vector<std::uint32_t>& indices, double distance)
    : cell_(geometry.cell.value_or(PeriodicCell())),
      boundaries_(geometry.cell),
      distance_(distance),
      tree_(wrapped_points(geometry, indices)) {
    for (std::size_t i = 0; i < indices.size(); ++i) bounds_.add(tree_[i]);
    bounds_ = bounds_.grown(distance * 1.001);
    for (int axis = 0; axis < 3; ++axis) {
        if (!cell_.wraps.at(axis)) continue;
        for (const Vec3& shift : std::vector(images_))
            images_.insert(images_.end(), {shift + cell_.edges[axis], shift - cell_.edges[axis]});
    }
}

Vec3 Vicinity::wrapped(const Vec3& position) const {
    return boundaries_.is_periodic()
               ? position - cell_.edges * boundaries_.crossings_of(position - cell_.centre())
               : position;
}

std::vector<Vec3> Vicinity::wrapped_points(const ParticleSet& geometry,
                                           const std::vector<std::uint32_t>& indices) const {
    std::vector<Vec3> points(indices.size());
    std::ranges::transform(indices, points.begin(),
                           [&](std::uint32_t i) { return wrapped(geometry.position(i)); });
    return points;
}

bool Vicinity::contains(const Vec3& position) const {
    const Vec3 inside = wrapped(position);
    return std::ranges::any_of(images_, [&](const Vec3& shift) {
        for (int axis = 0; axis < 3; ++axis) {
            const double image = inside[axis] + shift[axis];
            if (image < bounds_.low[axis] || image > bounds_.high[axis]) return false;
        }
        return tree_.has_within(inside + shift, distance_);
    });
}

}  // namespace oscar::geometry
