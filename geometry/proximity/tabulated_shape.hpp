#pragma once

// A quick stand-in for a searched shape of which there is a crowd, as of a flock's birds. For each cell of
// the space round it, it remembers the point that a search found: a point of the shape, and nearly the
// nearest.

#include "geometry/proximity/proximity_shape.hpp"

namespace oscar::geometry {

class TabulatedShape final : public ProximityShape {
public:
    /// It serves placements with no shear, whose scales are roughly in these proportions.
    TabulatedShape(const ProximityShape& searched, const Vec3& proportions);

    Proximity nearest(const Placement& placement, const Vec3& position, double limit) const override;

private:
    struct Cell {
        /// From the centre, in the shape's own coordinates. Inside, it is the `offset`. NaN until it is asked
        /// for.
        glm::vec3 point{NAN};
        bool is_inside = false;
    };

    // `way` leads from the centre of the stretched shape.
    const Cell& far_cell(const Vec3& way, double nearness) const;
    const Cell& near_cell(const Vec3& way) const;
    Cell search_from(const Vec3& way) const;

    const ProximityShape& searched_;
    Vec3 proportions_;
    double reach_;  ///< The radius within which the cells are cubes.
    mutable std::vector<Cell> far_cells_;
    mutable std::vector<Cell> near_cells_;
};

}  // namespace oscar::geometry
