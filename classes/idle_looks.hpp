#pragma once

// Tests for idle slots, which the classes that stand for an actor share with ACTOR.

#include "classes/cast/actor.hpp"

namespace oscar::classes {

/// Whether `all_layers=` makes a difference to the actor, or to those that inherit from it. Nothing if the
/// running scene draws none of them.
std::optional<bool> can_show_layers(const Actor& actor);
inline constexpr const char* no_layers = "it has no see-through layers to hide";
inline constexpr const char* no_layers_hint = "they come with an `opacity=` below 1";

}  // namespace oscar::classes
