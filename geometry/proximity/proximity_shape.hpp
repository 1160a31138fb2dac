#pragma once

// Shapes that can tell their nearest point to a position, wherever and however they are placed. Boxes, planes
// and whole turned shapes have formulas, in exact_shapes.cpp. Any geometry is searched, in
// searched_shapes.cpp.

#include <span>

#include "geometry/proximity/placement.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar::geometry {

struct Proximity {
    /// The way to the nearest point. Inside a solid it is a unit vector, against the shortest way out.
    Vec3 offset{0};
    double distance = infinity;  ///< 0 inside a solid.
};

/// One thread at a time may use a shape, since it builds what it needs as it is asked.
class ProximityShape {
public:
    virtual ~ProximityShape() = default;

    /// In the world's coordinates. If the shape is further than `limit`, it may give any distance above that.
    virtual Proximity nearest(const Placement& placement, const Vec3& position, double limit) const = 0;
    /// The same for many placements, as of a flock's birds. It fills one of `found` for each.
    virtual void nearest_of_each(std::span<const Placement* const> placements, const Vec3& position,
                                 double limit, Proximity* found) const {
        for (const Placement* placement : placements) *found++ = nearest(*placement, position, limit);
    }
    /// Whether `nearest` works for this placement. If not, the shape's geometry must be searched.
    virtual bool allows(const Placement& /*placement*/) const { return true; }
    /// What to ask in its place where there is a crowd of it. It lives as long as this shape.
    virtual const ProximityShape& in_crowd(const Placement& /*placement*/) const { return *this; }
    /// Whether it is a mesh that has no inside.
    virtual bool is_open_mesh() const { return false; }

    Bounds bounds;  ///< In its own coordinates. It is finite, but may be empty.
};

using ProximityShapePtr = std::shared_ptr<const ProximityShape>;

/// Null unless the recipe is of a shape that has a formula.
ProximityShapePtr exact_shape(const Recipe& recipe);
/// The origin alone.
const ProximityShape& lone_point();
/// All that is below y = 0.
ProximityShapePtr half_space();
/// Spheres and sticks are solid, as is a closed mesh. A solver's cells count as the box round them.
ProximityShapePtr searched_shape(const Geometry& geometry);

}  // namespace oscar::geometry
