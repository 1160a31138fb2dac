#pragma once

// Reads keywords and arrays from a legacy VTK file, text or binary. The bytes must outlive the tokeniser.

#include "base/error.hpp"
#include "formats/fields/common/stored_numbers.hpp"

namespace oscar::formats {

class LegacyTokenizer {
public:
    /// Consumes the file's first three lines: version, title and ASCII or BINARY.
    explicit LegacyTokenizer(std::string_view bytes);

    /// The next word in lower case. Empty at the end of the file.
    std::string keyword();
    /// Consumes the keyword, given in lower case, if it comes next.
    bool take_keyword(std::string_view lowered);
    std::string name();
    std::size_t count(std::string_view what);
    /// Reads a count that may be omitted at the end of a line.
    std::size_t count_or(std::size_t fallback, std::string_view what);
    /// Reads `count` numbers that are text even in a binary file.
    std::vector<double> plain_numbers(std::size_t count, const std::string& what);

    /// Reads an array. Throws, before allocating, unless the file holds `count` numbers.
    template <class T>
    Buffer<T> numbers(const std::string& type, std::uint64_t count, const std::string& what);
    /// The same, but binary numbers are left in the file, and text becomes doubles.
    StoredArray array(const std::string& type, std::uint64_t count, const std::string& what);
    /// Reads a type's name, and then an array of that type.
    template <class T>
    Buffer<T> typed_numbers(std::uint64_t count, std::size_t width, const std::string& what) {
        const std::string type = keyword();
        Buffer<T> found = numbers<T>(type, count * width, what);
        component_names(width);
        return found;
    }
    void skip_array(const std::string& type, std::uint64_t count, const std::string& what);
    /// Consumes any METADATA of the preceding array, and returns the names of its components.
    std::vector<std::string> component_names(std::size_t width);

    /// What has not been read yet.
    std::string_view rest() const { return rest_; }
    void skip(std::size_t length) { rest_.remove_prefix(length); }
    double version() const { return version_; }
    bool is_binary() const { return is_binary_; }
    /// Adds the current line, or byte offset in a binary file, to the error.
    void add_location(Error& error, const std::string& path) const;

private:
    std::string_view take_bytes(double count, const std::string& what);
    void skip_string(const std::string& what);
    template <class T>
    Buffer<T> ascii_numbers(std::uint64_t count, const std::string& what);

    std::string_view bytes_;
    std::string_view rest_;
    double version_ = 0;
    bool is_binary_ = false;
};

}  // namespace oscar::formats
