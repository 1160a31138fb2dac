#pragma once

// Finds the points that the parts of a mesh share. They are numbered here through all parts, in order.

#include <span>

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Where each part's points start, and where the last one's end.
std::vector<std::size_t> first_points_of(std::span<const CellMesh> parts);

/// For each point, the first that has its id.
Buffer<MeshIndex> first_with_same_id(std::span<const CellMesh> parts);
/// For each point, the first at its position in an earlier part of the same name, or else itself.
Buffer<MeshIndex> first_at_same_position(std::span<const CellMesh> parts);

}  // namespace oscar::geometry
