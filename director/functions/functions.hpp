#pragma once

#include <span>

#include "director/interpreter/code.hpp"

namespace oscar {

/// Gives a director the built-in functions and constants.
void declare_functions(Director& director);

inline constexpr std::uint32_t any_number = 0xFFFFFFFF;

std::span<const NativeFunction> general_functions();
std::span<const NativeFunction> maths_functions();

/// fmt's syntax, with `{}` showing a value as `print` does.
std::string format_values(std::string_view pattern, Arguments values);

// Two statements that the compiler turns into calls.

/// (name, superclass, initialiser), then a (selector, block) for each method and a (name, nil) for each slot.
extern const NativeFunction class_definer;
/// (sign, the rest of the line)
extern const NativeFunction directive_runner;

}  // namespace oscar
