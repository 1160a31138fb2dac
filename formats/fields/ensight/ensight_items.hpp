#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "formats/steps/format.hpp"

namespace oscar {

/// What a companion of an EnSight step holds: the geometry, if `width` is 0, or a variable.
struct EnsightRole {
    std::string name;
    std::uint32_t width = 0;
    bool on_cells = false;

    void fields(auto& visit) { visit(name, width, on_cells); }
};

/// Takes lines, whole numbers and floats off one of EnSight's files, which is text or binary. Running out is
/// an error.
class EnsightItems {
public:
    /// Binary numbers may be in either order of bytes; a part's number shows which.
    EnsightItems(const Companion& source, bool is_binary);

    bool at_end() const;
    /// In lower case, unless it is a name.
    std::string line(bool is_name = false);
    /// The next line, without taking it. Empty at the end.
    std::string peek() const;
    std::int32_t part_number();
    /// One that is not negative, and no more than the rest of the file could hold.
    std::size_t count();
    /// An error if the rest of the file is too short for so many numbers.
    void expect_room_for(std::size_t count) const;
    std::vector<std::int32_t> integers(std::size_t count);
    std::vector<float> floats(std::size_t count);
    Error damage(const std::string& what) const;

private:
    template <class T>
    std::vector<T> numbers(std::size_t count);

    const Companion& source_;
    std::shared_ptr<const std::string> bytes_;
    std::string_view rest_;
    bool is_binary_;
    bool is_big_endian_ = false;
};

}  // namespace oscar
