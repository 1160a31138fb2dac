#pragma once

// The images of a particle in a periodic cell. In a small or skewed cell several may be near, and the nearest
// need not be the one that rounding finds.

#include <vector>

#include "stage/data/periodic_cell.hpp"

namespace oscar::geometry {

class PeriodicImages {
public:
    explicit PeriodicImages(const std::optional<PeriodicCell>& cell);

    /// About how many images a search within that distance must try.
    double count_within(double distance) const;

    /// Calls `visit` with each image of a displacement that is no longer than `distance`. With `is_own`,
    /// these are a particle's own images, of which only one of each opposite pair counts.
    void for_each_within(const Vec3& step, double distance, bool is_own, const auto& visit) const {
        if (distance < unique_distance_) {
            const bool is_nearest = glm::dot(step, step) < unique_distance_ * unique_distance_;
            const Vec3 nearest = is_nearest ? step : boundaries_.minimum_image(step);
            if (!is_own && glm::dot(nearest, nearest) <= distance * distance) visit(nearest);
            return;
        }
        for (const Vec3& image : all_within(step, distance, is_own)) visit(image);
    }

    /// Fills `found` with the `count` shortest images. One that needs no shift equals `step` exactly.
    void find_nearest(const Vec3& step, std::size_t count, bool is_own, std::vector<Vec3>& found) const;

private:
    std::vector<Vec3> all_within(const Vec3& step, double distance, bool is_own) const;

    PeriodicBoundaries boundaries_;
    Mat3 edges_{1};
    Mat3 inverse_{1};
    Vec3 cells_per_length_{0};  ///< One over the cell's height along each periodic axis, and otherwise 0.
    double unique_distance_ = infinity;  ///< An image that is nearer than this is the only such one.
};

}  // namespace oscar::geometry
