#pragma once

// Actors as containers of others: contents, reparenting, picking up and dropping, and mounts.

#include "classes/cast/actor.hpp"

namespace oscar::classes {

/// The children of `container` and of its parts, except the parts themselves and what its mounts hold.
std::vector<Actor*> contents_of(const Actor& container);
/// The actor's parent, or the actor whose mount holds it. Null if there is none.
Actor* container_of(const Actor& actor);
/// Returns a task that sends `message` (a selector, perhaps with an argument) to all the open contents.
Value pass_down(Actor& container, const Value& message);

/// Gives `actor` a new parent, which may be null, and changes its slots so that it stays where it is.
void move_into(Actor& actor, Actor* parent);
void pick_up(Actor& carrier, Actor* actor);
/// Moves `actor` into the carrier's own container. Throws if the carrier does not hold it.
void drop(Actor& carrier, Actor* actor);

/// Drops every actor that `carrier` has picked up.
void drop_all(Actor& carrier);

// In mount.cpp.
void add_mount(Actor& actor, const PartName& name, const Vec3& position);
Object* mount_of(const Actor& actor, const PartName& name);
std::vector<std::string> mount_names(const Actor& actor);
/// Gives an actor that has just been copied mounts of its own.
void copy_mounts(Actor& actor);
void remove_mounts(Actor& actor);
void restate_mounts(const Actor& actor, SaveInstructions& instructions);

}  // namespace oscar::classes
