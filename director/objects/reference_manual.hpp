#pragma once

#include <string>

namespace oscar {

class Class;
class Director;
class Object;

// Help, all of it drawn from the declarations of classes and functions.

/// One line for each class, and the names of the functions.
std::string help_overview(Director& director);
/// A class and its selectors, with inherited ones but for OBJECT's. With `selector`, that one alone.
std::string help_for_class(const Class& type, const std::string& selector = "");
/// The whole reference, in Markdown.
std::string reference_manual(Director& director);
/// An object's slots with their present values.
std::string show_slots(Object& object);

}  // namespace oscar
