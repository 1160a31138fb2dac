#include "formats/fields/vtk/xml_arrays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <utility>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "formats/fields/common/far_search.hpp"
#include "formats/fields/common/text_arrays.hpp"

namespace oscar::formats {
namespace {

constexpr char elision_mark = '\1';

bool is_binary_array(const pugi::xml_node& array) {
    const std::string_view format = array.attribute("format").value();
    return format == "binary" || format == "appended";
}

NumberType type_of_array(const pugi::xml_node& array) {
    if (const std::optional<NumberType> type = number_type_named(array.attribute("type").value()))
        return *type;
    throw Error("its type is none of VTK's numbers");
}

template <class T>
Buffer<T> unpacked_numbers(const XmlPayload& payload, const StoredArray& form, std::size_t lead) {
    Buffer<T> numbers(lead + form.count);
    payload.unpack([&](std::size_t offset, std::string_view bytes) {
        const auto count_in = [&](std::size_t size) {
            return form.type.kind == NumberType::Kind::bit ? 8 * size : size / form.type.size;
        };
        const std::span rest = std::span(numbers).subspan(lead + count_in(offset));
        StoredArray{{bytes}, form.type, 0, form.is_big_endian}.copy(
            0, rest.first(std::min(rest.size(), count_in(bytes.size()))));
    });
    return numbers;
}

}  // namespace

XmlArrays::XmlArrays(std::string path, std::string_view bytes, bool is_only_start)
    : path_(std::move(path)), bytes_(bytes), document_(std::make_shared<pugi::xml_document>()) {
    const std::string text = outline();
    const auto parsed =
        document_->load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed && !is_only_start)
        throw Error("this file is damaged: " + lower_case(parsed.description())).at(locate(parsed.offset));
    for (const pugi::xpath_node& found : document_->select_nodes("//*[@offset]"))
        starts_.insert(found.node().attribute("offset").as_ullong());
    layout_ = {root().attribute("byte_order").value() == std::string_view("BigEndian"),
               root().attribute("header_type").value() == std::string_view("UInt64") ? 8U : 4U,
               root().attribute("compressor").value()};
}

pugi::xml_node XmlArrays::root() const {
    return document_->child("VTKFile");
}

std::string XmlArrays::outline() {
    constexpr std::size_t max_inline_length = 200;
    std::string text;
    for (std::string_view rest = bytes_; !rest.empty();) {
        const std::size_t end = rest.find(rest.starts_with("<!--") ? "-->" : ">");
        const std::string_view tag = rest.substr(0, std::min(end, rest.size() - 1) + 1);
        text += tag;
        rest.remove_prefix(tag.size());
        const bool is_appended = tag.starts_with("<AppendedData") && !tag.ends_with("/>");
        const std::string_view between =
            rest.substr(0, is_appended ? rest.rfind("</AppendedData") : find_far(rest, "<"));
        rest.remove_prefix(between.size());
        if (is_appended) {
            appended_ = between.substr(std::min(between.find('_'), between.size() - 1) + 1);
        } else if (tag.starts_with("<DataArray") && between.size() > max_inline_length &&
                   std::ranges::count(tag, '"') % 2 == 0) {
            elisions_.push_back({text.size(), between});
            text += elision_mark;
        } else {
            text += between;
        }
    }
    return text;
}

Location XmlArrays::locate(std::ptrdiff_t outline_offset) const {
    const auto in_outline = static_cast<std::size_t>(std::max<std::ptrdiff_t>(outline_offset, 0));
    std::size_t offset = in_outline;
    for (const Elision& elision : elisions_)
        offset += elision.outline_offset < in_outline ? elision.text.size() - 1 : 0;
    return {.file = path_,
            .line = static_cast<std::uint64_t>(1 + std::ranges::count(bytes_.substr(0, offset), '\n'))};
}

std::string_view XmlArrays::encoded_text(const pugi::xml_node& array, std::string& buffer) const {
    if (!array.attribute("offset").empty() &&
        array.attribute("format").value() == std::string_view("appended")) {
        const std::uint64_t start = array.attribute("offset").as_ullong();
        const auto next = starts_.upper_bound(start);
        return appended_.substr(std::min(start, appended_.size()),
                                next != starts_.end() ? *next - start : appended_.size());
    }
    std::string_view all;
    for (const pugi::xml_node& child : array.children()) {
        std::string_view text = child.value();
        const auto outline_offset = static_cast<std::size_t>(child.offset_debug());
        const auto elision =
            std::ranges::lower_bound(elisions_, outline_offset, {}, &Elision::outline_offset);
        if (elision != elisions_.end() && elision->outline_offset == outline_offset) text = elision->text;
        if (text.empty()) continue;
        if (!all.empty() && buffer.empty()) buffer = all;
        all = all.empty() ? text : std::string_view((buffer += ' ') += text);
    }
    return all;
}

bool XmlArrays::is_raw(const pugi::xml_node& array) const {
    return array.attribute("format").value() == std::string_view("appended") &&
           root().child("AppendedData").attribute("encoding").value() == std::string_view("raw");
}

XmlPayload XmlArrays::payload(const pugi::xml_node& array, std::uint64_t count, std::string& buffer) const {
    return {encoded_text(array, buffer), !is_raw(array), layout_, type_of_array(array).bytes_for(count)};
}

template <class T>
Buffer<T> XmlArrays::decoded(const pugi::xml_node& array, std::uint64_t count, std::size_t lead) const {
    const NumberType type = type_of_array(array);
    std::string buffer;
    if (is_binary_array(array))
        return unpacked_numbers<T>(payload(array, count, buffer), {{}, type, count, layout_.is_big_endian},
                                   lead);
    std::string_view text = encoded_text(array, buffer);
    Buffer<T> numbers = take_numbers<T>(text, count, lead);
    require_array_size(static_cast<double>(numbers.size() - lead + all_numbers_in<float>(text).size()),
                       static_cast<double>(count), "values");
    return numbers;
}

void XmlArrays::name_array_in(Error& error, const pugi::xml_node& array) const {
    error.message = fmt::format("this file is damaged in the array `{:.60}` at line {}: {}",
                                as_utf8(array.attribute("Name").as_string(array.parent().name())),
                                locate(array.offset_debug()).line, error.message);
}

template <class T>
Buffer<T> XmlArrays::read(const pugi::xml_node& array, std::uint64_t count, std::size_t lead) const {
    if (count == 0 && is_empty(array)) return Buffer<T>(lead);
    try {
        return decoded<T>(array, count, lead);
    } catch (Error& error) {
        name_array_in(error, array);
        throw;
    }
}

StoredArray XmlArrays::read_precisely(const pugi::xml_node& array, std::uint64_t count) const {
    if (is_raw(array)) {
        try {
            std::string buffer;
            const std::optional<std::string_view> bytes = payload(array, count, buffer).in_place();
            if (bytes && buffer.empty())
                return {{*bytes}, type_of_array(array), count, layout_.is_big_endian};
        } catch (Error& error) {
            name_array_in(error, array);
            throw;
        }
    }
    return StoredArray::of(read<double>(array, count));
}

bool XmlArrays::is_empty(const pugi::xml_node& array) const {
    std::string buffer;
    if (trimmed(encoded_text(array, buffer)).empty()) return true;
    try {
        return decoded<float>(array, 0, 0).empty();
    } catch (const Error&) {
        return false;
    }
}

bool XmlArrays::holds_floats(const pugi::xml_node& array) {
    const std::optional<NumberType> type = number_type_named(array.attribute("type").value());
    return type && type->fits_floats() && is_binary_array(array);
}

Digest XmlArrays::key_of(const pugi::xml_node& array) const {
    std::string description = array.parent().name();
    for (const pugi::xml_node& node : {root(), root().child("AppendedData"), array}) {
        for (const pugi::xml_attribute& one : node.attributes()) {
            if (one.name() != std::string_view("offset"))
                description += fmt::format(" {}={}", one.name(), one.value());
        }
    }
    std::string buffer;
    return hash_of(description, hash_in_blocks(encoded_text(array, buffer)));
}

template Buffer<float> XmlArrays::read(const pugi::xml_node&, std::uint64_t, std::size_t) const;
template Buffer<double> XmlArrays::read(const pugi::xml_node&, std::uint64_t, std::size_t) const;
template Buffer<std::int32_t> XmlArrays::read(const pugi::xml_node&, std::uint64_t, std::size_t) const;
template Buffer<std::int64_t> XmlArrays::read(const pugi::xml_node&, std::uint64_t, std::size_t) const;

}  // namespace oscar::formats
