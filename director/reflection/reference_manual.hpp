#pragma once

#include <string>
#include <vector>

namespace oscar {

class Class;
class Director;
class Object;

// Help, all of it drawn from the declarations of classes and functions.

/// A class and its selectors, with inherited ones but for OBJECT's. With `selector`, that one alone.
std::string help_for_class(const Class& type, const std::string& selector = "");
/// What `oscar help` says of no words, a class, an object or a function, or of one of these and a selector.
std::string help_on(Director& director, const std::vector<std::string>& topic);
/// The whole reference, in Markdown.
std::string reference_manual(Director& director);
/// An object's slots with their present values.
std::string show_slots(Object& object);

}  // namespace oscar
