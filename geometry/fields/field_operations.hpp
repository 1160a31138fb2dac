#pragma once

#include "geometry/store/operations.hpp"

namespace oscar {

/// What recipes may do to a mesh. After `;` come the numbers. Those marked * use up the field that `quantity`
/// has put first.
///   quantity       formula, fields...; their factors
///   threshold *    "inside" or "outside"; low, high
///   parts          names
///   warp *         ; scale
///   slice, cutaway ; a point, the normal
///   isosurface *   ; values
///   mirror         axis, odd fields...; where
///   gradient *
///   sample         count                      some of its points, spread evenly
///   streamlines *  count; length, seeds...
///   tracers *      count, "steady" or "changing"; age or 0, interval, seeds...
///   skin                                      its outer faces, as triangles
///   wires          ; radius                   its lines and lone points, as sticks and spheres
///   edges          "all" or "feature"; radius, angle
///   voxels         resolution                 a lattice with only the first field, which is NaN outside
OperationTable field_operations();

inline constexpr const char* quantity_field = "the quantity";

/// Removes the first field and gives it.
Field take_quantity(Geometry& geometry);
/// Those of its highest dimension.
Geometry highest_cells(const Geometry& geometry);
Vec3 vector_at(const std::vector<double>& numbers, std::size_t first);

// In the late library `fields`.
Geometry apply_with_vtk(const Operation& operation, Geometry geometry, const Precedents& precedents);
/// The first field's value there. Empty outside the mesh.
std::vector<double> probe_first_field(const Geometry& geometry, const Vec3& place);

}  // namespace oscar
