#pragma once

#include <memory>
#include <set>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "formats/fields/vtk/stored_numbers.hpp"

namespace pugi {
class xml_document;
class xml_node;
}  // namespace pugi

namespace oscar {

/// A VTK XML file, whose arrays are decoded when they are asked for. The bytes must outlive it.
class XmlArrays {
public:
    /// If they are only the file's start, it holds as much as they do.
    XmlArrays(std::string path, std::string_view bytes, bool is_only_start = false);

    pugi::xml_node root() const;
    /// An error unless it has just so many. That is known before room is made for them.
    template <class T>
    std::vector<T> read(const pugi::xml_node& array, std::uint64_t count) const;
    bool is_empty(const pugi::xml_node& array) const;
    /// Whether they are stored as floats. Text has as many digits as it shows.
    static bool holds_floats(const pugi::xml_node& array);
    /// Of all that its numbers depend on.
    Digest key_of(const pugi::xml_node& array) const;

private:
    /// Long text is not given to the XML parser.
    struct Elision {
        std::size_t place;  ///< In the outline.
        std::string_view text;
    };

    std::string outline();
    Location locate(std::ptrdiff_t place) const;
    /// Comments may cut it in pieces, and then those are joined in `room`.
    std::string_view stored(const pugi::xml_node& array, std::string& room) const;
    std::string_view unwrapped(std::string_view bytes, double size, std::string& room) const;
    template <class T>
    std::vector<T> decoded(const pugi::xml_node& array, std::uint64_t count) const;

    std::string path_;
    std::string_view bytes_;
    std::vector<Elision> elisions_;
    std::string_view appended_;
    std::set<std::uint64_t> starts_;  ///< Of the arrays in `appended_`.
    std::shared_ptr<pugi::xml_document> document_;
    bool is_big_endian_ = false;
};

}  // namespace oscar
