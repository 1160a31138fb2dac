#pragma once

// Reads lines, integers and floats from an EnSight Gold file, text or binary. Reading past the end throws.

#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/steps/format.hpp"

namespace oscar::formats {

/// What a companion of an EnSight step holds: the geometry, if `width` is 0, or a variable.
struct EnsightRole {
    std::string name;
    std::uint32_t width = 0;
    bool on_cells = false;
    bool may_be_cut_short = false;  ///< Then it is read whenever the fields are listed.

    void fields(auto& visit) { visit(name, width, on_cells, may_be_cut_short); }
};

class EnsightStream {
public:
    /// Binary numbers may have either byte order; `part_number` detects which.
    EnsightStream(const Companion& source, bool is_binary);

    bool at_end() const;
    /// Consumes the next line and returns it in lower case, unless `is_name`.
    std::string line(bool is_name = false);
    /// The next line, without taking it. Empty at the end.
    std::string peek() const;
    std::int32_t part_number();
    /// Reads a count. Throws if it is negative, or more than the rest of the file could hold.
    std::size_t count();
    /// Throws if the rest of the file is too short for `count` numbers.
    void require_remaining(std::size_t count) const;
    /// Consumes the markers that start a file, and its first line of description.
    void skip_preamble();
    /// Binary numbers are left in the file until they are used.
    StoredArray integers(std::size_t count);
    StoredArray floats(std::size_t count);
    Error parse_error(const std::string& what) const;

private:
    template <class T>
    StoredArray numbers(std::size_t count);
    template <class T>
    T take_any_number(std::size_t& last_length);

    const Companion& source_;
    Bytes bytes_;
    std::string_view rest_;
    bool is_binary_;
    bool is_big_endian_ = false;
};

}  // namespace oscar::formats
