#pragma once

// The tables of the script language's built-in functions, and the helpers that they share.

#include <array>
#include <span>

#include "director/bytecode/code.hpp"
#include "director/values/heap.hpp"

namespace oscar::inline director {

/// Gives a director the built-in functions and constants.
void declare_functions(Director& director);

std::span<const NativeFunction> list_functions();
std::span<const NativeFunction> text_functions();
std::span<const NativeFunction> maths_functions();
std::span<const NativeFunction> random_functions();

/// Gives a list itself, or a list of a collection's members. `what` names the function, for the error.
const List& list_of(Heap& heap, const Value& sequence, std::string_view what);

using Numbers = std::array<double, 3>;
/// Applies `function` to up to three numbers, or to vectors element by element.
Value elementwise(Heap& heap, Arguments arguments, double (*function)(const Numbers&));

/// fmt's syntax, with `{}` showing a value as `print` does.
std::string format_values(std::string_view pattern, Arguments values);

}  // namespace oscar::inline director
