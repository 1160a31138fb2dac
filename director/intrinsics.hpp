#pragma once

// The built-in functions that the compiler and the interpreter themselves know of. All others are in
// director/functions/.

#include <optional>

#include "director/bytecode/code.hpp"

namespace oscar::inline director {

/// The script's `range`.
Value make_range(Director& director, Arguments arguments);

struct NumberRange {
    double from;
    double step;
    double count;
};
/// The numbers of the call, if `function` is the built-in `range`, so that a loop needs no list.
std::optional<NumberRange> as_range_call(const Value& function, Arguments arguments);

// Two statements that the compiler turns into calls.

/// Its arguments are the name, help, superclass and statement text, then the four values of a
/// ClassDefinition::Item for each member. The selectors of `init` and `parts` end in ` {}`.
extern const NativeFunction class_definer;
/// Its arguments are the directive's sign and the rest of its line.
extern const NativeFunction directive_runner;

}  // namespace oscar::inline director
