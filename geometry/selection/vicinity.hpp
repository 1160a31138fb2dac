#pragma once

// Tests whether a position is within a distance of some particles, across periodic boundaries too. A query
// takes about as long whatever that distance is.

#include "geometry/meshes/point_tree.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Vicinity {
public:
    Vicinity(const ParticleSet& geometry, const std::vector<std::uint32_t>& indices, double distance);

    bool contains(const Vec3& position) const;

private:
    /// Wraps a position into the cell.
    Vec3 wrapped(const Vec3& position) const;
    std::vector<Vec3> wrapped_points(const ParticleSet& geometry,
                                     const std::vector<std::uint32_t>& indices) const;

    PeriodicCell cell_;
    PeriodicBoundaries boundaries_;
    double distance_;
    PointTree tree_;
    Bounds bounds_;
    std::vector<Vec3> images_{Vec3(0)};  ///< The shifts to the cell itself and to those around it.
};

}  // namespace oscar::geometry
