#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// `T` is `float`, `double` or `MeshIndex`. A number that can be no index becomes the index -1.

namespace oscar {

struct NumberType {
    enum class Kind : std::uint8_t { real, with_sign, without_sign, bit };
    Kind kind;
    std::size_t size;  ///< In bytes.

    bool is_float() const { return kind == Kind::real && size == sizeof(float); }
    /// A double, so that no count can overflow it.
    double bytes_for(std::uint64_t count) const;
};

/// By its name in VTK's XML or legacy files. Nothing for strings and the like.
std::optional<NumberType> number_type_named(std::string_view name);

/// The bytes must be enough for them.
template <class T>
std::vector<T> binary_numbers(std::string_view bytes, NumberType type, std::size_t count, bool is_big_endian);

/// Removes so many from the front of the text. It gives fewer if the text ends, or a word is no number.
template <class T>
std::vector<T> take_numbers(std::string_view& text, std::uint64_t count);

/// All the numbers of a text. Any other word is an error.
template <class T>
std::vector<T> text_numbers(std::string_view text);

/// A count that a file states: a whole number from 0 to two billion, or else an error that names `what`.
std::size_t stated_count(std::string_view word, std::string_view what);

}  // namespace oscar
