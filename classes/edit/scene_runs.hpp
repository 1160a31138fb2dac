#pragma once

#include "classes/edit/segment.hpp"
#include "stage/image.hpp"

namespace oscar {

/// Runs those of the scenes that have not run, each from the present state unless it `continues=` another.
/// `size` is the film's.
void run_scenes(Director& director, const std::vector<SceneUse>& uses, Size size);

}  // namespace oscar
