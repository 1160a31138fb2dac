#pragma once

#include "classes/cast/actor.hpp"

namespace oscar {

/// What has it as its parent, or one of its parts, but for those parts themselves and what its mounts hold.
std::vector<Actor*> contents_of(const Actor& container);
/// Its parent, or the actor whose mount holds it. Null if there is none.
Actor* container_of(const Actor& actor);
/// `message` is a selector, or a selector and an argument. The result is a task.
Value pass_down(Actor& container, const Value& message);

/// Gives `actor` a new parent, which may be null, and changes its slots so that it stays where it is.
void move_into(Actor& actor, Actor* parent);
void pick_up(Actor& carrier, Actor* actor);
/// Into whatever contains the carrier.
void drop(Actor& carrier, Actor* actor);

/// Of what it has picked up.
void drop_all(Actor& carrier);

// In mount.cpp.
void add_mount(Actor& actor, const PartName& name, const Vec3& place);
Object* mount_of(const Actor& actor, const PartName& name);
std::vector<std::string> mount_names(const Actor& actor);
/// For an actor that has just been copied, or is being deleted.
void copy_mounts(Actor& actor);
void remove_mounts(Actor& actor);
void restate_mounts(const Actor& actor, Restatement& restatement);

}  // namespace oscar
