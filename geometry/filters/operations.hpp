#pragma once

#include "geometry/fields/field_operations.hpp"

namespace oscar {

// See field_operations.hpp.
Geometry draw_skin(const Geometry& geometry);
Geometry draw_wires(const Geometry& geometry, float radius);
/// With no angle, all of them.
Geometry draw_edges(const Geometry& geometry, float radius, std::optional<double> least_angle);
Geometry as_voxels(Geometry geometry, int resolution);
Geometry trace_streamlines(const Operation& operation, Geometry geometry);
Geometry carry_tracers(const Operation& operation, Geometry geometry, const History& history);

/// A cut leaves cells in pieces, and this field says which cell each is of.
inline constexpr const char* uncut_cell_field = "the uncut cell";

}  // namespace oscar
