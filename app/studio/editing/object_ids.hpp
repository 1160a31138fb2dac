#pragma once

// The ids by which a page refers to an object from one run of the script to the next, and objects' labels.

#include <string>

namespace oscar::inline director {
class Object;
}

namespace oscar::app {

/// Stands for the script's top-level `let`s, as if they were one object's slots.
inline constexpr const char* variables_id = "#variables";

/// The object's name, or else `#` and its serial number.
std::string id_of(const Object& object);
/// The current director's object with that id, or null.
Object* object_with_id(const std::string& id);
/// The object's name, or that of a variable which holds it. Empty if a statement cannot refer to it.
std::string name_in_script(const Object& object);
/// A readable label for the page.
std::string label_of(const Object& object);

}  // namespace oscar::app
