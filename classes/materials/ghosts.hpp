#pragma once

// Numbers ghosts: the groups of see-through instances that show only their nearest layer.
//
// An actor hands its modeler a material with the number of the whole that it fades with. The modeler leaves
// that, or gives a part another number to keep it apart, or 0 to show all its layers.

#include <span>

#include "classes/materials/material.hpp"

namespace oscar::classes {

/// Settles the numbers of what a modeler has drawn for an actor, whose look is `whole`.
void number_ghosts(std::span<Instance> drawn, const MaterialOverride& whole, Identity actor);

/// The number for a recorded instance that is drawn again as a part of `whole`. What was see-through already
/// stays apart, and shows the layers that it did.
Identity ghost_of_copy(const Material& recorded, Identity whole);

}  // namespace oscar::classes
