#pragma once

// Plays the scenes that an editor shows, each from the state at the editor's `start!` unless it `continues=`
// another. See run_brancher.hpp for how.

#include "classes/edit/segment.hpp"
#include "stage/image.hpp"

namespace oscar::classes {

/// A task that plays those of the scenes that have not run. `size` is the film's. It gives false in a branch
/// that has thereby done its work, and true if the editor is to go on.
Value run_scenes(Director& director, const std::vector<SceneUse>& uses, Size size);

}  // namespace oscar::classes
