#pragma once

#include "geometry/meshes/point_tree.hpp"
#include "stage/data/geometry.hpp"

namespace oscar {

/// All that lies within a distance of some of a geometry's points, through periodic walls too. Asking takes
/// about as long whatever that distance is.
class Vicinity {
public:
    Vicinity(const ParticleSet& geometry, const std::vector<std::uint32_t>& indices, double distance);

    bool holds(const Vec3& position) const;

private:
    /// Moved into the cell.
    Vec3 wrapped(const Vec3& position) const;
    std::vector<Vec3> wrapped_points(const ParticleSet& geometry,
                                     const std::vector<std::uint32_t>& indices) const;

    PeriodicCell cell_;
    Walls walls_;
    double distance_;
    PointTree tree_;
    Bounds reach_;
    std::vector<Vec3> images_{Vec3(0)};  ///< The shifts to the cell itself and to those around it.
};

}  // namespace oscar
