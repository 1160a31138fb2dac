#pragma once

// Reads tokens and lists from an OpenFOAM file. Binary files are text too, apart from the contents of their
// lists. Reading past the end throws an error with the position.

#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace oscar::formats {

class FoamTokenizer {
public:
    /// Reads the file, and consumes its header if it has one.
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
    /// Appends a list with `width` numbers per item. A list that repeats one item, as `9{0}` does, may be at
    /// most `max_repeat` long. `T` is `double` for scalars, or `std::int32_t` for labels.
    template <class T>
    void take_list(std::vector<T>& numbers, std::size_t width, std::size_t max_repeat);
    /// Skips a binary list of bytes, if that is what follows.
    void skip_flags();

    Error parse_error(const std::string& what) const;

private:
    void take_header();
    void skip_blanks();
    std::size_t length_of_word() const;
    std::string_view take_bytes(std::size_t count, std::size_t size);
    template <class T>
    T take_number();
    template <class T>
    void take_item(std::vector<T>& numbers, std::size_t width);
    template <class T>
    void take_binary(std::vector<T>& numbers, std::size_t count);

    std::string path_;
    std::shared_ptr<const std::string> bytes_;
    std::string_view rest_;
    std::string class_name_;
    bool is_collated_ = false;
    bool is_binary_ = false;
    bool is_big_endian_ = false;
    std::size_t label_size_ = 4;
    std::size_t scalar_size_ = 8;
};

std::string without_foam_quotes(std::string_view word);
/// How many numbers make a `scalar`, a `symmTensor` and so on, in any letter case. 0 for any other type.
std::size_t width_of_foam_type(std::string_view type);

}  // namespace oscar::formats
