#pragma once

// Defines and redefines the classes that scripts write with a `class` statement.

#include "director/bytecode/code.hpp"

namespace oscar::inline director {

/// What a `class` statement says. The class keeps it, so that it can be built again when a superclass
/// changes.
struct ClassDefinition {
    struct Item {
        std::string selector;  ///< A slot's has no suffix.
        std::string detail;    ///< A slot's default as it was written, or a method's parameter.
        std::string help;
        Block* block;  ///< Gives the slot its default, or is the method.
    };

    std::vector<Item> slots;
    std::vector<Item> methods;
    Block* init = nullptr;
    Block* parts = nullptr;
    std::string statement;  ///< As it was written.
};

/// Makes the class or, if a script has made one of that name, changes it in place: its objects and subclasses
/// take the new methods, keep the values of the slots that remain, and get the defaults of new ones. The
/// result may be a task.
Value define_script_class(Director& director, const std::string& name, const std::string& help,
                          const Class& parent, ClassDefinition definition);

}  // namespace oscar::inline director
