#pragma once

#include "stage/shot.hpp"

namespace oscar {

/// Where a shot has many different round shapes: the same with each cut only as finely as its size in the
/// picture needs. It is for drawing alone, and depends on nothing that is not in the frame's key.
std::optional<Shot> with_less_detail(const Shot& shot);

}  // namespace oscar
