#pragma once

// A VTK XML file whose arrays are decoded on demand. Only an outline, without the bulk data, goes through the
// XML parser. The bytes must outlive the object.

#include <memory>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/fields/vtk/xml_payload.hpp"

namespace pugi {
class xml_document;
class xml_node;
}  // namespace pugi

namespace oscar::formats {

class XmlArrays {
public:
    /// With `is_only_start`, `bytes` may be a prefix of the file, and is parsed as far as it goes.
    XmlArrays(std::string path, std::string_view bytes, bool is_only_start = false);

    pugi::xml_node root() const;
    /// Decodes an array. Throws, before allocating, unless it has exactly `count` numbers. They follow `lead`
    /// unset items.
    template <class T>
    Buffer<T> read(const pugi::xml_node& array, std::uint64_t count, std::size_t lead = 0) const;
    /// The same as doubles, or else in the file's own bytes, if they need no unpacking.
    StoredArray read_precisely(const pugi::xml_node& array, std::uint64_t count) const;
    bool is_empty(const pugi::xml_node& array) const;
    /// Whether the array is binary, and floats hold its type. Text is read as double, to keep all its digits.
    static bool holds_floats(const pugi::xml_node& array);
    /// A hash of everything that the array's numbers depend on.
    Digest key_of(const pugi::xml_node& array) const;

private:
    /// A long run of text that is cut out of the outline.
    struct Elision {
        std::size_t outline_offset;
        std::string_view text;
    };

    std::string outline();
    Location locate(std::ptrdiff_t outline_offset) const;
    /// The array's undecoded data. If comments split it, the pieces are joined in `buffer`.
    std::string_view encoded_text(const pugi::xml_node& array, std::string& buffer) const;
    bool is_raw(const pugi::xml_node& array) const;
    XmlPayload payload(const pugi::xml_node& array, std::uint64_t count, std::string& buffer) const;
    template <class T>
    Buffer<T> decoded(const pugi::xml_node& array, std::uint64_t count, std::size_t lead) const;
    void name_array_in(Error& error, const pugi::xml_node& array) const;

    std::string path_;
    std::string_view bytes_;
    std::vector<Elision> elisions_;
    std::string_view appended_;
    std::set<std::uint64_t> starts_;  ///< The offsets of the arrays in `appended_`.
    std::shared_ptr<pugi::xml_document> document_;
    PayloadLayout layout_;
};

}  // namespace oscar::formats
