#pragma once

// Reads tokens and lists from an OpenFOAM file. Binary files are text too, apart from the contents of their
// lists. Reading past the end throws an error with the position.

#include <span>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "base/bytes.hpp"
#include "base/error.hpp"

namespace oscar::formats {

class FoamTokenizer {
public:
    /// Maps the file, and consumes its header if it has one.
    explicit FoamTokenizer(const std::string& path);
    /// One tokeniser per processor for a collated file, and a single one for any other.
    static std::vector<FoamTokenizer> pieces_in(const std::string& path);

    const std::string& path() const { return path_; }
    /// The header's `class`.
    const std::string& class_name() const { return class_name_; }

    /// A word, a string with its quotes, a bracket or a semicolon. Empty at the end.
    std::string_view peek();
    std::string_view take();
    void expect(std::string_view token);
    /// Reads a count. Throws if it is negative, or more than the rest of the file could hold.
    std::size_t take_count();
    /// Appends a list with `width` numbers per item, word by word; `FoamList` is for long ones. A list that
    /// repeats one item, as `9{0}` does, may be at most `max_repeat` long. `T` is `double` for scalars, or
    /// `std::int32_t` for labels.
    template <class T>
    void take_list(Buffer<T>& numbers, std::size_t width, std::size_t max_repeat);
    /// Skips a binary list of bytes, if that is what follows.
    void skip_flags();
    std::string_view take_bytes(std::size_t count, std::size_t size);
    /// What is still to be taken.
    Bytes rest() const { return {rest_, bytes_.owner}; }

    /// For a field that is only to be listed: `skip_internal_values` then works.
    void start_skimming() { is_skimming_ = true; }
    /// Skips the items of a text file's `internalField` without touching them, if they can be told to end
    /// just before its `boundaryField`.
    bool skip_internal_values();

    bool is_binary() const { return is_binary_; }
    /// How many bytes a binary file has for each `T`.
    template <class T>
    std::size_t binary_size() const {
        return std::is_integral_v<T> ? label_size_ : scalar_size_;
    }
    /// Whether those bytes need no decoding.
    template <class T>
    bool is_native() const {
        return !is_big_endian_ && binary_size<T>() == sizeof(T);
    }
    template <class T>
    void decode(std::string_view bytes, std::span<T> numbers) const;

    Error parse_error(const std::string& what) const;
    /// The error for a list with more items than an index can count.
    Error too_long_error() const;

private:
    void take_header();
    void skip_blanks();
    std::size_t length_of_word() const;
    template <class T>
    T take_number();
    template <class T>
    void take_item(Buffer<T>& numbers, std::size_t width);

    std::string path_;
    Bytes bytes_;
    std::string_view rest_;
    std::string class_name_;
    bool is_collated_ = false;
    bool is_skimming_ = false;
    bool is_binary_ = false;
    bool is_big_endian_ = false;
    std::size_t label_size_ = 4;
    std::size_t scalar_size_ = 8;
};

std::string without_foam_quotes(std::string_view word);
/// How many numbers make a `scalar`, a `symmTensor` and so on, in any letter case. 0 for any other type.
std::size_t width_of_foam_type(std::string_view type);

}  // namespace oscar::formats
