#pragma once

// How operations find a field, and mark the one that a colour map shows.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Looks a field up by `field_named`. Throws if the step has no such field.
Field field_in(const PointSet& geometry, const std::string& name);
/// Puts a field first under a name of its own, as the one that a colour map shows.
void show_values(PointSet& geometry, std::vector<float> values, bool on_cells, bool is_categorical);
inline constexpr const char* shown_values = "shown values";
inline constexpr const char* shown_categories = "shown kinds";

}  // namespace oscar::geometry
