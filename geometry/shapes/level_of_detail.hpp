#pragma once

// Levels of detail for round shapes, chosen by their size in the picture.

#include "stage/shot.hpp"

namespace oscar::geometry {

/// If a shot has many different round shapes, returns a copy with each tessellated only as finely as it
/// needs. The copy is only for drawing, and depends on nothing that is not in the frame's key.
std::optional<Shot> with_less_detail(const Shot& shot);

}  // namespace oscar::geometry
