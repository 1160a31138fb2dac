#pragma once

#include <array>
#include <optional>
#include <span>

#include "director/bytecode/code.hpp"
#include "director/values/heap.hpp"

namespace oscar {

/// Gives a director the built-in functions and constants.
void declare_functions(Director& director);

inline constexpr std::uint32_t any_number = 0xFFFFFFFF;

std::span<const NativeFunction> list_functions();
std::span<const NativeFunction> text_functions();
std::span<const NativeFunction> maths_functions();
std::span<const NativeFunction> chance_functions();

/// A list as it is, or one of a collection's members. `what` names the function, for the error.
const List& list_of(Heap& heap, const Value& sequence, std::string_view what);

using Numbers = std::array<double, 3>;
/// Applies `function` to up to three numbers, or to vectors element by element.
Value elementwise(Heap& heap, Arguments arguments, double (*function)(const Numbers&));

struct NumberRange {
    double from;
    double step;
    double count;
};
/// What the call would give, if `function` is the built-in `range`. A loop goes through that without a list.
std::optional<NumberRange> range_given_to(const Value& function, Arguments arguments);

/// fmt's syntax, with `{}` showing a value as `print` does.
std::string format_values(std::string_view pattern, Arguments values);

// Two statements that the compiler turns into calls.

/// (name, help, superclass, its text), then the four values of a ClassDefinition::Part for each member. The
/// selector of `init` is empty.
extern const NativeFunction class_definer;
/// (sign, the rest of the line)
extern const NativeFunction directive_runner;

}  // namespace oscar
