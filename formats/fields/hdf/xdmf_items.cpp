#include "formats/fields/hdf/xdmf_items.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <pugixml.hpp>
#include <utility>

#include "base/for_each_block.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/fields/hdf/hdf5_file.hpp"

namespace oscar::formats {
namespace {

double product_of(const std::vector<double>& dimensions) {
    return std::accumulate(dimensions.begin(), dimensions.end(), 1.0, std::multiplies());
}

std::string format_of(const pugi::xml_node& item) {
    return xdmf_word(item, "Format", "Format");
}

bool is_plain(const pugi::xml_node& item) {
    const std::string kind = xdmf_word(item, "ItemType");
    return kind != "hyperslab" && kind != "function" && kind != "coordinates" && kind != "collection" &&
           kind != "tree";
}

NumberType binary_type_of(const pugi::xml_node& item) {
    const std::string name = xdmf_word(item, "NumberType", "DataType");
    const unsigned size =
        name.ends_with("char") ? 1 : (name.ends_with("short") ? 2 : item.attribute("Precision").as_uint(4));
    const char* kind = name.empty() || name == "float" ? "float" : (name[0] == 'u' ? "uint" : "int");
    if (const auto type = number_type_named(fmt::format("{}{}", kind, 8ULL * size))) return *type;
    throw Error(fmt::format("no `{}` has a `Precision` of {}", kind, size));
}

/// The items that `JOIN($0, $2)` sets side by side, by their numbers. Empty for any other function.
std::vector<std::size_t> joined_items(const pugi::xml_node& item) {
    std::string function = xdmf_word(item, "Function", "Function");
    std::erase_if(function, is_blank);
    if (!function.starts_with("join($") || !function.ends_with(')')) return {};
    std::vector<std::size_t> numbers;
    for (std::size_t at = 5; at < function.size(); at += 3) {
        if (at + 2 >= function.size() || function[at] != '$' || !is_digit(function[at + 1]) ||
            function[at + 2] != (at + 3 == function.size() ? ')' : ','))
            return {};
        numbers.push_back(function[at + 1] - '0');
    }
    constexpr std::size_t max_items = 9;
    return numbers.size() <= max_items ? numbers : std::vector<std::size_t>();
}

}  // namespace

std::string xdmf_word(const pugi::xml_node& node, const char* attribute, const char* other) {
    return lower_case(trimmed(node.attribute(node.attribute(attribute).empty() ? other : attribute).value()));
}

std::vector<double> XdmfItems::dimensions_of(const pugi::xml_node& item) {
    std::vector<double> dimensions;
    for (const std::string_view word : split_words(item.attribute("Dimensions").value()))
        dimensions.push_back(static_cast<double>(parse_count(word, "Dimensions")));
    return dimensions;
}

bool XdmfItems::can_read(const pugi::xml_node& item) {
    // A join of joins could make any amount from a few lines.
    const bool is_simple_join =
        !joined_items(item).empty() && item.select_node(".//*[@Function]").node().empty();
    return is_plain(item) || xdmf_word(item, "ItemType") == "hyperslab" || is_simple_join;
}

std::pair<std::string, std::string> XdmfItems::hdf_reference(const pugi::xml_node& item) const {
    const std::string text(trimmed(item.text().get()));
    const std::size_t colon = text.rfind(':');
    return {resolve_relative_path(path_, text.substr(0, colon)), text.substr(colon + 1)};
}

std::string XdmfItems::file_of(const pugi::xml_node& item) const {
    const std::string text(trimmed(item.text().get()));
    if (text.empty()) return "";
    if (format_of(item) == "hdf") return hdf_reference(item).first;
    return format_of(item) == "binary" ? resolve_relative_path(path_, text) : "";
}

std::optional<double> XdmfItems::count_of(const pugi::xml_node& item) const {
    if (!is_plain(item) || file_of(item).empty()) return std::nullopt;
    if (format_of(item) == "binary") return product_of(dimensions_of(item));
    const auto [file, array] = hdf_reference(item);
    const std::vector<std::uint64_t> shape = Hdf5File(file).shape(array);
    return product_of({shape.begin(), shape.end()});
}

bool XdmfItems::holds_floats(const pugi::xml_node& item) const {
    if (!is_plain(item)) return false;
    if (format_of(item) != "hdf") return format_of(item) == "binary" && binary_type_of(item).is_float();
    const auto [file, array] = hdf_reference(item);
    return Hdf5File(file).content(array) == Hdf5File::Content::floats;
}

bool XdmfItems::holds_integers(const pugi::xml_node& item) const {
    if (!is_plain(item)) return false;
    if (format_of(item) != "hdf") {
        const std::string type = xdmf_word(item, "NumberType", "DataType");
        return type.ends_with("int") || type.ends_with("char");
    }
    const auto [file, array] = hdf_reference(item);
    return Hdf5File(file).content(array) == Hdf5File::Content::integers;
}

template <class T>
Buffer<T> XdmfItems::from_binary(const pugi::xml_node& item) const {
    if (const std::string compression = xdmf_word(item, "Compression", "Compression");
        !compression.empty() && compression != "raw")
        throw Error("a binary `DataItem` with `Compression` is not read")
            .hint("save it as HDF5, or unpacked");
    const NumberType type = binary_type_of(item);
    const DataFile file(resolve_relative_path(path_, std::string(trimmed(item.text().get()))), false);
    const std::uint64_t offset = item.attribute("Seek").as_ullong();
    const double count = product_of(dimensions_of(item));
    if (static_cast<double>(offset) + count * type.bytes_for(1) > static_cast<double>(file.size()))
        throw Error(
            fmt::format("the data ends too early: {:.0f} numbers should follow byte {}", count, offset))
            .in_file(file.path);
    const auto whole = static_cast<std::size_t>(count);
    const Bytes bytes = file.map(offset, whole * type.size);
    return StoredArray{bytes, type, bytes.view.size() / type.size,
                       xdmf_word(item, "Endian", "Endian") == "big"}
        .all<T>();
}

/// A hyperslab's first child gives a start, a stride and a count for each axis of its second child.
template <class T>
Buffer<T> XdmfItems::from_hyperslab(const pugi::xml_node& item) const {
    const auto mismatch_error = [] { return Error("a hyperslab does not fit its array"); };
    const pugi::xml_node source = item.child("DataItem").next_sibling("DataItem");
    Buffer<std::int32_t> selection = read<std::int32_t>(item.child("DataItem"));
    std::vector<double> dimensions = dimensions_of(source);
    const std::size_t rank = selection.size() / 3;
    if (rank == 0 || selection.size() != 3 * rank || std::ranges::min(selection) < 0) throw mismatch_error();
    Buffer<T> all;
    if (is_plain(source) && format_of(source) == "hdf") {
        // The first axis is often time, so only the rows in question are read.
        const auto [path, array] = hdf_reference(source);
        const Hdf5File file(path);
        if (const std::vector<std::uint64_t> shape = file.shape(array);
            shape.size() == rank && selection[2 * rank] > 0) {
            const std::uint64_t rows = (selection[2 * rank] - 1ULL) * selection[rank] + 1;
            all = file.read<T>(array, std::exchange(selection[0], 0), rows);
            dimensions.assign(shape.begin(), shape.end());
            dimensions[0] = static_cast<double>(rows);
        }
    }
    if (all.empty()) all = read<T>(source);
    if (dimensions.size() != rank || all.empty() || product_of(dimensions) != static_cast<double>(all.size()))
        throw mismatch_error();
    std::size_t count = 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        if (selection[rank + axis] < 1 ||
            selection[axis] + (selection[2 * rank + axis] - 1.0) * selection[rank + axis] >= dimensions[axis])
            throw mismatch_error();
        count *= selection[2 * rank + axis];
    }
    if (count == all.size()) return all;
    Buffer<T> values(count);
    for_each_item(count, [&](std::size_t i) {
        std::size_t index = 0;
        for (std::size_t axis = rank, rest = i, stride = 1; axis-- > 0;) {
            index += stride * (selection[axis] + rest % selection[2 * rank + axis] * selection[rank + axis]);
            rest /= selection[2 * rank + axis];
            stride *= static_cast<std::size_t>(dimensions[axis]);
        }
        values[i] = all[index];
    });
    return values;
}

template <class T>
Buffer<T> XdmfItems::from_join(const pugi::xml_node& item) const {
    const std::vector<pugi::xml_node> given(item.children("DataItem").begin(),
                                            item.children("DataItem").end());
    const std::vector<std::size_t> chosen = joined_items(item);
    Buffer<T> values;
    for (std::size_t c = 0; c < chosen.size(); ++c) {
        const Buffer<T> own = read<T>(chosen[c] < given.size() ? given[chosen[c]] : pugi::xml_node());
        if (c == 0) values.resize(own.size() * chosen.size());
        if (values.size() != own.size() * chosen.size()) throw Error("the items of a JOIN differ in size");
        for_each_item(own.size(), [&](std::size_t i) { values[i * chosen.size() + c] = own[i]; });
    }
    return values;
}

template <class T>
Buffer<T> XdmfItems::read(const pugi::xml_node& item) const {
    if (item.empty()) throw Error("a grid of this step lacks a `DataItem`");
    const std::string kind = xdmf_word(item, "ItemType");
    if (!can_read(item)) throw Error(fmt::format("a `DataItem` of the type `{:.40}` is not read", kind));
    if (!is_plain(item)) return kind == "hyperslab" ? from_hyperslab<T>(item) : from_join<T>(item);
    if (format_of(item) == "binary") return from_binary<T>(item);
    if (format_of(item) == "hdf") {
        const auto [file, array] = hdf_reference(item);
        return Hdf5File(file).read<T>(array);
    }
    Buffer<T> values;
    for (const pugi::xml_node& text : item.children()) {  // comments may cut it in pieces
        Buffer<T> own = all_numbers_in<T>(text.value());
        if (values.empty()) values.swap(own);
        values.insert(values.end(), own.begin(), own.end());
    }
    // Writers often leave out the last dimension, so extra numbers are not an error.
    if (const std::vector<double> dimensions = dimensions_of(item);
        !dimensions.empty() && product_of(dimensions) > static_cast<double>(values.size()))
        throw Error(fmt::format("a `DataItem` has {}, where its `Dimensions` call for {:.0f}",
                                counted(values.size(), "number"), product_of(dimensions)));
    return values;
}

template Buffer<float> XdmfItems::read(const pugi::xml_node&) const;
template Buffer<double> XdmfItems::read(const pugi::xml_node&) const;
template Buffer<std::int32_t> XdmfItems::read(const pugi::xml_node&) const;

}  // namespace oscar::formats
