#pragma once

// A quick stand-in for a searched shape of which there is a crowd, as of a flock's birds. For each direction
// and distance it remembers the point that a search found, so its answer is a point of the shape, and nearly
// the nearest.

#include "geometry/proximity/proximity_shape.hpp"

namespace oscar::geometry {

class TabulatedShape final : public ProximityShape {
public:
    /// It serves placements with no shear, whose scales are roughly in these proportions.
    TabulatedShape(const ProximityShape& searched, const Vec3& proportions);

    Proximity nearest(const Placement& placement, const Vec3& position, double limit) const override;

private:
    /// Relative to the centre, in the shape's own coordinates. `way` is in the stretched shape's.
    const glm::vec3& point_for(const Vec3& way, double nearness) const;

    const ProximityShape& searched_;
    Vec3 proportions_;
    double reach_;  ///< Within it, round the centre of the stretched shape, the search is made each time.
    mutable std::vector<glm::vec3> points_;  ///< NaN until first asked for.
};

}  // namespace oscar::geometry
