#pragma once

// Averages the values of a mesh's cells at its points.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

class Subset;

/// Each point gets the mean of the cells around it that have a value. A field that is on points stays as it
/// is. Discrete values are not averaged: the point gets the commonest.
Field on_points(const CellMesh& geometry, const Field& field);
/// What `on_points` gives for some of the points, of fields that are on cells and are not discrete.
std::vector<Field> means_at(const CellMesh& geometry, std::span<const Field> fields, const Subset& points);

}  // namespace oscar::geometry
