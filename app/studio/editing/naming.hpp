#pragma once

#include <string>

namespace oscar {

class Object;

// How a page refers to an object from one run of the script to the next.

/// Stands for the script's top-level `let`s, as if they were one object's slots.
inline constexpr const char* variables_id = "#variables";

/// Its name, or else `#` and its serial number.
std::string id_of(const Object& object);
/// Of the current director. Null if there is none.
Object* object_with(const std::string& id);
/// What a statement can call it: its name, or that of a variable which holds it. Else empty.
std::string name_in_script(const Object& object);
/// For people.
std::string label_of(const Object& object);

}  // namespace oscar
