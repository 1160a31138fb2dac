#pragma once

// Message dispatch: finds the method or slot that a message names, and carries it out.

#include "director/slot_access.hpp"

namespace oscar::inline director {

/// Looks a message up (the object's own methods, its class, its delegate, a collection's members) and
/// carries it out. Where that needs script code, the result is a Task. With `above`, the look-up starts at
/// that class's superclass.
Value deliver(Director& director, const Value& receiver, const Message& message, const Value& argument,
              const Class* above = nullptr);

/// Whether the object or its class has a method or slot for the message.
bool understands(const Object& object, const Message& message);

/// Follows a message's path to its slot. Throws if it does not end at one. `given` is as for `find_element`.
SlotAddress find_slot(Object& object, const Message& message, const Value& given = {});

/// The items of a list or the living members of a collection. An error for anything else.
std::vector<Value> items_of(const Value& sequence, std::string_view what);

}  // namespace oscar::inline director
