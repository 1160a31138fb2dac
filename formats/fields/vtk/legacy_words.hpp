#pragma once

#include "base/error.hpp"
#include "formats/fields/vtk/stored_numbers.hpp"

namespace oscar {

/// Takes words and arrays off the front of a legacy VTK file, in text or binary. The bytes must outlive it.
class LegacyWords {
public:
    /// It starts after the file's three first lines.
    explicit LegacyWords(std::string_view bytes);

    /// Empty at the end.
    std::string keyword();
    /// Only if it comes next.
    bool take_keyword(std::string_view small);
    std::string name();
    std::size_t count(std::string_view what);
    /// One that may be left out at the end of a line.
    std::size_t count_or(std::size_t usual, std::string_view what);
    /// So many, in text even in a binary file.
    std::vector<double> plain_numbers(std::size_t count, const std::string& what);

    /// An error unless so many are there. That is known before room is made for them.
    template <class T>
    std::vector<T> numbers(const std::string& type, std::uint64_t count, const std::string& what);
    void skip_array(const std::string& type, std::uint64_t count, const std::string& what);
    /// Passes any METADATA of the array before, and gives the names of its components.
    std::vector<std::string> component_names(std::size_t width);

    double version() const { return version_; }
    bool is_binary() const { return is_binary_; }
    /// Says in the error how far the file has been read.
    void place(Error& error, const std::string& path) const;

private:
    std::string_view take_bytes(double count, const std::string& what);
    void skip_string(const std::string& what);
    template <class T>
    std::vector<T> written_numbers(std::uint64_t count, const std::string& what);

    std::string_view bytes_;
    std::string_view rest_;
    double version_ = 0;
    bool is_binary_ = false;
};

}  // namespace oscar
