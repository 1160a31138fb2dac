#pragma once

// Finds where a liaison will take actors, by trying it out, so that cameras can frame all of the motion.

#include "classes/data/liaison.hpp"

namespace oscar::classes {

/// Tries times all over `played`, and those in `also`, and adds to the `foreseen_bounds` of actors. Nothing
/// else changes. Says whether any actor moved. One that cannot be tried out, as a method that prints cannot,
/// is taken to move none.
bool foresee_motion(Liaison& liaison, const Range& played, std::vector<double> also = {});

}  // namespace oscar::classes
