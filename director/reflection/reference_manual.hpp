#pragma once

// Help, all of it drawn from the declarations of classes and functions.

#include <string>
#include <vector>

namespace oscar::inline director {

class Class;
class Director;
class Object;

/// Lists a class's selectors, with those inherited from all but OBJECT; or only `selector`, if given.
std::string help_for_class(const Class& type, const std::string& selector = "");
/// The text of `oscar help`. `topic` is empty, or a class, object or function and an optional selector.
std::string help_on(Director& director, const std::vector<std::string>& topic);
/// The whole reference, in Markdown.
std::string reference_manual(Director& director);
/// An object's slots with their present values.
std::string show_slots(Object& object);

}  // namespace oscar::inline director
