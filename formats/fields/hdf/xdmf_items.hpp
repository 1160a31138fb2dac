#pragma once

// Reads the numbers of an XDMF file's `DataItem`s, whether they are inline, in HDF5 or in raw binary files.

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace pugi {
class xml_node;
}

namespace oscar::formats {

/// An attribute's value in lower case. `other` is the name to fall back on, as XDMF 2 and 3 differ.
std::string xdmf_word(const pugi::xml_node& node, const char* attribute, const char* other = "Type");

class XdmfItems {
public:
    explicit XdmfItems(std::string path) : path_(std::move(path)) {}

    /// `T` is `float`, `double` or `std::int32_t`.
    template <class T>
    Buffer<T> read(const pugi::xml_node& item) const;
    bool holds_floats(const pugi::xml_node& item) const;
    bool holds_integers(const pugi::xml_node& item) const;
    /// How many numbers the item has, if that can be told without reading them.
    std::optional<double> count_of(const pugi::xml_node& item) const;
    /// The path of the file that holds the item's numbers. Empty if they are not in one.
    std::string file_of(const pugi::xml_node& item) const;
    /// False for a function other than JOIN, or a list of coordinates.
    static bool can_read(const pugi::xml_node& item);
    /// The item's `Dimensions`; empty if it states none.
    static std::vector<double> dimensions_of(const pugi::xml_node& item);

private:
    template <class T>
    Buffer<T> from_binary(const pugi::xml_node& item) const;
    template <class T>
    Buffer<T> from_hyperslab(const pugi::xml_node& item) const;
    template <class T>
    Buffer<T> from_join(const pugi::xml_node& item) const;
    /// The path of the HDF5 file that the item refers to, and the dataset's name in it.
    std::pair<std::string, std::string> hdf_reference(const pugi::xml_node& item) const;

    std::string path_;
};

}  // namespace oscar::formats
