#pragma once

// Parses the arrays of numbers in a mesh's text, on all cores. `T` is as in stored_numbers.hpp.

#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.hpp"

namespace oscar::formats {

/// Takes a number off the front of the text, if it is spelt as C does. It may touch the next, as in
/// `1.07496E+00-2.88102E+01`.
bool take_plain_number(std::string_view& text, double& number);
/// Takes such numbers until `numbers` is full or another word comes, and returns how many. For an integer
/// `T`, it also stops at a number that does not fit.
template <class T>
std::size_t take_plain_numbers(std::string_view& text, std::span<T> numbers);

/// Takes `count` numbers in any spelling; fewer if the text ends, or a word is not a number. They follow
/// `lead` unset items.
template <class T>
Buffer<T> take_numbers(std::string_view& text, std::uint64_t count, std::size_t lead = 0);

/// Any word that is not a number is an error.
template <class T>
Buffer<T> all_numbers_in(std::string_view text);
/// The same for a few numbers, such as an attribute's.
std::vector<double> text_numbers(std::string_view text);

/// Parses an integer from 0 to two billion, or throws an error that names `what`.
std::size_t parse_count(std::string_view word, std::string_view what);

}  // namespace oscar::formats
