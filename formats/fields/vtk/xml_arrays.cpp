#include "formats/fields/vtk/xml_arrays.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#include <lz4.h>
#include <vtkLZMADataCompressor.h>
#include <vtkNew.h>

#include <algorithm>
#include <climits>
#include <functional>
#include <pugixml.hpp>
#include <span>
#include <utility>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "geometry/filters/bridge.hpp"

namespace oscar::formats {
namespace {

constexpr char elision_mark = '\1';

void require_valid(bool condition, const char* message) {
    if (!condition) throw Error(message);
}

/// Padding may stand in the middle, since a header is encoded apart from its data. Returns nullopt for an
/// invalid character.
std::optional<std::string> from_base64(std::string_view text) {
    static const auto values = [] {
        std::array<std::int8_t, 256> table{};
        table.fill(-1);
        std::int8_t next = 0;
        for (const unsigned char letter :
             std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"))
            table[letter] = next++;
        return table;
    }();
    if (text.size() % 4 != 0) return std::nullopt;
    std::string bytes(text.size() / 4 * 3, '\0');
    char* out = bytes.data();
    for (std::size_t at = 0; at < text.size(); at += 4) {
        const auto value = [&](std::size_t i) -> std::int32_t {
            return values[static_cast<unsigned char>(text[at + i])];
        };
        std::int32_t bits = value(0) << 18 | value(1) << 12 | value(2) << 6 | value(3);
        int count = 3;
        if (bits < 0) {
            count = text[at + 2] == '=' ? 1 : 2;
            bits = value(0) << 18 | value(1) << 12 | (count == 2 ? value(2) << 6 : 0);
            if (bits < 0 || text[at + 3] != '=') return std::nullopt;
        }
        out[0] = static_cast<char>(bits >> 16);
        out[1] = static_cast<char>(bits >> 8);
        out[2] = static_cast<char>(bits);
        out += count;
    }
    bytes.resize(out - bytes.data());
    return bytes;
}

/// Decodes base64 that may be broken into lines, as some writers do.
std::string from_base64_lines(std::string_view text) {
    std::optional<std::string> bytes = from_base64(trimmed(text));
    if (!bytes) {
        std::string compact(text);
        std::erase_if(compact, is_blank);
        compact.resize((compact.size() + 3) / 4 * 4, '=');
        bytes = from_base64(compact);
    }
    require_valid(bytes.has_value(), "its base64 is damaged");
    return std::move(*bytes);
}

/// Decompresses a block. Returns false unless it fills the buffer exactly.
using Decompress = std::function<bool(std::string_view block, std::span<char> buffer)>;

Decompress decompressor_named(std::string_view name) {
    if (name == "vtkZLibDataCompressor") {
        const std::shared_ptr<libdeflate_decompressor> inflater(libdeflate_alloc_decompressor(),
                                                                &libdeflate_free_decompressor);
        return [inflater](std::string_view block, std::span<char> buffer) {
            return libdeflate_zlib_decompress(inflater.get(), block.data(), block.size(), buffer.data(),
                                              buffer.size(), nullptr) == LIBDEFLATE_SUCCESS;
        };
    }
    if (name == "vtkLZ4DataCompressor") {
        return [](std::string_view block, std::span<char> buffer) {
            return std::max(block.size(), buffer.size()) <= INT_MAX &&
                   LZ4_decompress_safe(block.data(), buffer.data(), static_cast<int>(block.size()),
                                       static_cast<int>(buffer.size())) == std::ssize(buffer);
        };
    }
    if (name != "vtkLZMADataCompressor")
        throw Error(fmt::format("the compressor `{:.40}` is not known", as_utf8(name)));
    return [](std::string_view block, std::span<char> buffer) {
        const geometry::VtkErrorCapture complaints;
        const vtkNew<vtkLZMADataCompressor> lzma;
        return lzma->Uncompress(reinterpret_cast<const unsigned char*>(block.data()), block.size(),
                                reinterpret_cast<unsigned char*>(buffer.data()),
                                buffer.size()) == buffer.size() &&
               complaints.first_message.empty();
    };
}

void require_size(double found, double wanted, const char* unit) {
    if (found != wanted)
        throw Error(
            fmt::format("it has {:.0f} {}, where the file's counts call for {:.0f}", found, unit, wanted));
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
    is_big_endian_ = root().attribute("byte_order").value() == std::string_view("BigEndian");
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
            rest.substr(0, is_appended ? rest.rfind("</AppendedData") : rest.find('<'));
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

/// The `size` bytes of an array, decompressed and without their header.
std::string_view XmlArrays::payload(std::string_view bytes, double size, std::string& buffer) const {
    const NumberType word{NumberType::Kind::unsigned_integer,
                          root().attribute("header_type").value() == std::string_view("UInt64") ? 8U : 4U};
    const auto take_words = [&](double count) {
        require_valid(count * word.bytes_for(1) <= static_cast<double>(bytes.size()), "it ends too early");
        std::vector<double> words =
            binary_numbers<double>(bytes, word, static_cast<std::size_t>(count), is_big_endian_);
        bytes.remove_prefix(words.size() * word.size);
        return words;
    };
    const std::string_view compressor = root().attribute("compressor").value();
    if (compressor.empty()) {
        // Some writers count the header too, or the letters of base64. That does no harm if nothing more
        // follows.
        const double stated = take_words(1)[0];
        const std::string_view more =
            bytes.substr(static_cast<std::size_t>(std::min(size, static_cast<double>(bytes.size()))));
        if (stated < size || size == 0 || !trimmed(more).empty()) require_size(stated, size, "bytes");
        require_valid(size <= static_cast<double>(bytes.size()), "it ends too early");
        return bytes;
    }
    const Decompress decompress = decompressor_named(compressor);
    const std::vector<double> head = take_words(3);  // the blocks, the size of each, and that of the last
    const std::vector<double> compressed_sizes = take_words(head[0]);
    require_size(head[0] > 0 ? (head[0] - 1) * head[1] + (head[2] > 0 ? head[2] : head[1]) : 0, size,
                 "bytes");
    const double max_compression_ratio = compressor == "vtkLZMADataCompressor" ? 7200 : 1100;
    require_valid(size <= max_compression_ratio * static_cast<double>(bytes.size()), "it ends too early");
    buffer.reserve(static_cast<std::size_t>(size));
    for (const double compressed_size : compressed_sizes) {
        const double length = std::min(head[1], size - static_cast<double>(buffer.size()));
        require_valid(compressed_size <= static_cast<double>(bytes.size()) &&
                          length <= max_compression_ratio * compressed_size,
                      "it ends too early");
        const std::string_view block = bytes.substr(0, static_cast<std::size_t>(compressed_size));
        buffer.resize(buffer.size() + static_cast<std::size_t>(length));
        require_valid(decompress(block, std::span(buffer).last(static_cast<std::size_t>(length))),
                      "it cannot be unpacked");
        bytes.remove_prefix(block.size());
    }
    require_size(static_cast<double>(buffer.size()), size, "bytes");
    return buffer;
}

template <class T>
std::vector<T> XmlArrays::decoded(const pugi::xml_node& array, std::uint64_t count) const {
    const std::optional<NumberType> type = number_type_named(array.attribute("type").value());
    require_valid(type.has_value(), "its type is none of VTK's numbers");
    const std::string_view format = array.attribute("format").value();
    std::string text_buffer;
    std::string_view bytes = encoded_text(array, text_buffer);
    if (format != "binary" && format != "appended") {
        std::vector<T> numbers = take_numbers<T>(bytes, count);
        require_size(static_cast<double>(numbers.size() + text_numbers<T>(bytes).size()),
                     static_cast<double>(count), "values");
        return numbers;
    }
    if (format == "binary" ||
        root().child("AppendedData").attribute("encoding").value() != std::string_view("raw"))
        bytes = text_buffer = from_base64_lines(bytes);
    std::string buffer;
    return binary_numbers<T>(payload(bytes, type->bytes_for(count), buffer), *type, count, is_big_endian_);
}

template <class T>
std::vector<T> XmlArrays::read(const pugi::xml_node& array, std::uint64_t count) const {
    if (count == 0 && is_empty(array)) return {};
    try {
        return decoded<T>(array, count);
    } catch (Error& error) {
        error.message = fmt::format("this file is damaged in the array `{:.60}` at line {}: {}",
                                    as_utf8(array.attribute("Name").as_string(array.parent().name())),
                                    locate(array.offset_debug()).line, error.message);
        throw;
    }
}

bool XmlArrays::is_empty(const pugi::xml_node& array) const {
    std::string buffer;
    if (trimmed(encoded_text(array, buffer)).empty()) return true;
    try {
        return decoded<float>(array, 0).empty();
    } catch (const Error&) {
        return false;
    }
}

bool XmlArrays::holds_floats(const pugi::xml_node& array) {
    const std::optional<NumberType> type = number_type_named(array.attribute("type").value());
    return type && type->is_float() &&
           array.attribute("format").as_string("ascii") != std::string_view("ascii");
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
    return hash_of(description, hash_bytes(encoded_text(array, buffer)));
}

template std::vector<float> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;
template std::vector<double> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;
template std::vector<std::int32_t> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;

}  // namespace oscar::formats
