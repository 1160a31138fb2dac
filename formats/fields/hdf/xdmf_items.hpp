#pragma once

#include <string>
#include <vector>

namespace pugi {
class xml_node;
}

namespace oscar {

/// An attribute in lower case. XDMF 2 and 3 call some of them differently.
std::string xdmf_word(const pugi::xml_node& node, const char* attribute, const char* other = "Type");

/// Reads the numbers of an XDMF file's `DataItem`s, wherever they are kept.
class XdmfItems {
public:
    explicit XdmfItems(std::string path) : path_(std::move(path)) {}

    /// `T` is `float`, `double` or `std::int32_t`.
    template <class T>
    std::vector<T> read(const pugi::xml_node& item) const;
    bool holds_floats(const pugi::xml_node& item) const;
    /// False for a function other than JOIN, or a list of coordinates.
    static bool can_read(const pugi::xml_node& item);
    /// Its `Dimensions`, which may be left out.
    static std::vector<double> sides_of(const pugi::xml_node& item);

private:
    template <class T>
    std::vector<T> from_binary(const pugi::xml_node& item) const;
    template <class T>
    std::vector<T> from_slab(const pugi::xml_node& item) const;
    template <class T>
    std::vector<T> from_join(const pugi::xml_node& item) const;
    /// The file and the array in it.
    std::pair<std::string, std::string> hdf_place(const pugi::xml_node& item) const;

    std::string path_;
};

}  // namespace oscar
