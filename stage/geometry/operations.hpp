#pragma once

#include "stage/geometry/geometry.hpp"
#include "stage/geometry/recipe.hpp"

namespace oscar {

/// The operations of a recipe. One that uses a field has its name as the first word.
///   warp     field; scale         moves points by a vector field, or along their normals by a scalar one
///   color    field                leaves that field alone, as one number for each point or triangle
///   sort     field, kinds...      the same for a field of kinds: each becomes its place among the words
///   spheres  radius
///   smooth   crease angle         adds normals
Geometry apply(const Operation& operation, Geometry geometry);

/// The fields that must be read for these operations.
std::vector<std::string> fields_used(const std::vector<Operation>& operations);

}  // namespace oscar
