#pragma once

// The built-in functions that the compiler and the interpreter themselves know of. All others are in
// director/functions/.

#include <optional>

#include "director/bytecode/code.hpp"

namespace oscar {

/// The script's `range`.
Value make_range(Director& director, Arguments arguments);

struct NumberRange {
    double from;
    double step;
    double count;
};
/// What the call would give, if `function` is the built-in `range`. A loop goes through that without a list.
std::optional<NumberRange> range_given_to(const Value& function, Arguments arguments);

// Two statements that the compiler turns into calls.

/// (name, help, superclass, its text), then the four values of a ClassDefinition::Part for each member. The
/// selector of `init` is empty.
extern const NativeFunction class_definer;
/// (sign, the rest of the line)
extern const NativeFunction directive_runner;

}  // namespace oscar
