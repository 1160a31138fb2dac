#pragma once

// Decodes arrays of numbers stored as text or binary. `T` is `float`, `double` or `MeshIndex`; a number that
// is not a valid index becomes -1.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace oscar::formats {

struct NumberType {
    enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, bit };
    Kind kind;
    std::size_t size;  ///< In bytes.

    bool is_float() const { return kind == Kind::real && size == sizeof(float); }
    /// Returns a double, so that no count can overflow it.
    double bytes_for(std::uint64_t count) const;
};

/// Looks up a type by its name in VTK's XML or legacy files. Nullopt for strings and the like.
std::optional<NumberType> number_type_named(std::string_view name);

/// `bytes` must be long enough for `count` numbers.
template <class T>
std::vector<T> binary_numbers(std::string_view bytes, NumberType type, std::size_t count, bool is_big_endian);

/// Takes `count` numbers off the front of the text; fewer if the text ends, or a word is not a number.
template <class T>
std::vector<T> take_numbers(std::string_view& text, std::uint64_t count);

/// All the numbers of a text. Any other word is an error.
template <class T>
std::vector<T> text_numbers(std::string_view text);

/// Parses an integer from 0 to two billion, or throws an error that names `what`.
std::size_t parse_count(std::string_view word, std::string_view what);

}  // namespace oscar::formats
