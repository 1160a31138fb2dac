#include "geometry/chemistry/periodic_images.hpp"

#include <algorithm>
#include <array>

namespace oscar::geometry {

PeriodicImages::PeriodicImages(const std::optional<PeriodicCell>& cell) : boundaries_(cell) {
    if (!cell) return;
    edges_ = cell->edges;
    inverse_ = glm::inverse(edges_);
    for (int axis = 0; axis < 3; ++axis) {
        if (!cell->wraps[axis]) continue;
        cells_per_length_[axis] = glm::length(glm::transpose(inverse_)[axis]);
        unique_distance_ = std::min(unique_distance_, 0.5 / cells_per_length_[axis]);
    }
}

double PeriodicImages::count_within(double distance) const {
    const Vec3 counts = 2 * distance * cells_per_length_ + 1.0;
    return counts.x * counts.y * counts.z;
}

std::vector<Vec3> PeriodicImages::all_within(const Vec3& step, double distance, bool is_own) const {
    std::vector<Vec3> found;
    if (!std::isfinite(glm::length(step))) return found;
    const Vec3 crossings = boundaries_.crossings_of(step);
    const Vec3 rest = (inverse_ * step - crossings) * glm::sign(cells_per_length_);
    if (glm::length(rest) > 1) return found;  // too far from the cell for doubles
    const glm::ivec3 low(glm::ceil(-rest - distance * cells_per_length_));
    const glm::ivec3 high(glm::floor(-rest + distance * cells_per_length_));
    for (int x = low.x; x <= high.x; ++x) {
        for (int y = low.y; y <= high.y; ++y) {
            for (int z = low.z; z <= high.z; ++z) {
                const Vec3 image = step + edges_ * (Vec3(x, y, z) - crossings);
                if (glm::length(image) <= distance && (!is_own || std::array{x, y, z} > std::array{0, 0, 0}))
                    found.push_back(image);
            }
        }
    }
    return found;
}

void PeriodicImages::find_nearest(const Vec3& step, std::size_t count, bool is_own,
                                  std::vector<Vec3>& found) const {
    constexpr double max_images = 1e4;
    const Vec3 rounded = boundaries_.minimum_image(step);
    found.assign(is_own ? 0 : 1, rounded);
    if (count == 1 && !is_own && glm::length(rounded) < unique_distance_) return;
    double distance = std::max(1.001 * glm::length(rounded), unique_distance_);
    while (count_within(distance) < max_images) {
        found = all_within(step, distance, is_own);
        if (found.size() >= count) break;
        distance *= 1.5;
    }
    std::ranges::stable_sort(found, {}, [](const Vec3& image) { return glm::dot(image, image); });
    found.resize(std::min(found.size(), count));
}

}  // namespace oscar::geometry
