#pragma once

// Tests whether a position is within a distance of some particles, across periodic boundaries too. A query
// takes about as long whatever that distance is. The particles are kept in a tree of boxes, which all cores
// build.

#include "base/buffer.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Vicinity {
public:
    Vicinity(const ParticleSet& geometry, std::span<const std::uint32_t> indices, double distance);

    bool contains(const Vec3& position) const;

private:
    static constexpr std::size_t branching = 4;

    /// Wraps a position into the cell.
    Vec3 wrapped(const Vec3& position) const;
    void build_tree();
    bool reaches(const Bounds& box, const Vec3& position) const;
    /// Whether any particle in one box of a level is near enough.
    bool has_near(std::size_t level, std::size_t box, const Vec3& position) const;

    PeriodicCell cell_;
    PeriodicBoundaries boundaries_;
    double squared_distance_;
    Buffer<Vec3> points_;           ///< Wrapped, and cluster by cluster.
    Buffer<std::uint32_t> starts_;  ///< Where each cluster starts in `points_`.
    /// The clusters' boxes, then boxes round `branching` of those, and so on up to one box.
    std::vector<std::vector<Bounds>> levels_;
    std::vector<Vec3> images_{Vec3(0)};  ///< The shifts to the cell itself and to those around it.
};

}  // namespace oscar::geometry
