#pragma once

#include "stage/recipe.hpp"
#include "geometry/modelling/facets.hpp"

namespace oscar {

/// The shapes whose arguments a PlanWriter has packed. Nothing for another name.
///
///   revolution  kind, sizes, sweep, is capped       see `profile_of` for the kinds
///   extrusion   loops, depth, twist, taper, is capped
///   tube        path, radii, is a loop, is capped
///   polygon     loops
///   mesh        points, faces, colours (none, or one for each point or face), crease angle
///   patch       rows of points, basis, is closed along u, along v
///   nurbs       rows of weighted points, the degree and the knots along u, those along v, trims, holes
std::optional<Facets> planned_shape(const Operation& plan);

struct Roundness {
    double radius = 0;  ///< Of its widest circle.
    Bounds bounds;
};
/// Of a shape that is made of circles, without making it. Nothing for any other.
std::optional<Roundness> roundness_of(const Operation& shape);
/// Into how many segments such a shape cuts a whole circle.
int segments_of(const Operation& shape);
void set_segments(Operation& shape, int segments);

/// Its triangles. A lone sphere, which is drawn without any, gets some.
Facets surface_of(const Geometry& geometry);

/// Of a recipe with operands, given their geometry: "join", "union", "intersection" or "difference".
Geometry compound_shape(const Recipe& recipe, std::span<const GeometryPtr> operands);

}  // namespace oscar
