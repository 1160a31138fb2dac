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

namespace oscar {
namespace {

constexpr char elision_mark = '\1';

void require_sound(bool holds, const char* fault) {
    if (!holds) throw Error(fault);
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
        std::string solid(text);
        std::erase_if(solid, is_blank);
        solid.resize((solid.size() + 3) / 4 * 4, '=');
        bytes = from_base64(solid);
    }
    require_sound(bytes.has_value(), "its base64 is damaged");
    return std::move(*bytes);
}

/// Decompresses a block. Returns false unless it fills the buffer exactly.
using Unpack = std::function<bool(std::string_view block, std::span<char> room)>;

Unpack unpacker_named(std::string_view name) {
    if (name == "vtkZLibDataCompressor") {
        const std::shared_ptr<libdeflate_decompressor> inflater(libdeflate_alloc_decompressor(),
                                                                &libdeflate_free_decompressor);
        return [inflater](std::string_view block, std::span<char> room) {
            return libdeflate_zlib_decompress(inflater.get(), block.data(), block.size(), room.data(),
                                              room.size(), nullptr) == LIBDEFLATE_SUCCESS;
        };
    }
    if (name == "vtkLZ4DataCompressor") {
        return [](std::string_view block, std::span<char> room) {
            return std::max(block.size(), room.size()) <= INT_MAX &&
                   LZ4_decompress_safe(block.data(), room.data(), static_cast<int>(block.size()),
                                       static_cast<int>(room.size())) == std::ssize(room);
        };
    }
    if (name != "vtkLZMADataCompressor")
        throw Error(fmt::format("the compressor `{:.40}` is not known", as_utf8(name)));
    return [](std::string_view block, std::span<char> room) {
        const VtkComplaints complaints;
        const vtkNew<vtkLZMADataCompressor> lzma;
        return lzma->Uncompress(reinterpret_cast<const unsigned char*>(block.data()), block.size(),
                                reinterpret_cast<unsigned char*>(room.data()), room.size()) == room.size() &&
               complaints.first.empty();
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
    constexpr std::size_t longest_kept = 200;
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
        } else if (tag.starts_with("<DataArray") && between.size() > longest_kept &&
                   std::ranges::count(tag, '"') % 2 == 0) {
            elisions_.push_back({text.size(), between});
            text += elision_mark;
        } else {
            text += between;
        }
    }
    return text;
}

Location XmlArrays::locate(std::ptrdiff_t place) const {
    const auto in_outline = static_cast<std::size_t>(std::max<std::ptrdiff_t>(place, 0));
    std::size_t offset = in_outline;
    for (const Elision& elision : elisions_)
        offset += elision.place < in_outline ? elision.text.size() - 1 : 0;
    return {.file = path_,
            .line = static_cast<std::uint64_t>(1 + std::ranges::count(bytes_.substr(0, offset), '\n'))};
}

std::string_view XmlArrays::stored(const pugi::xml_node& array, std::string& room) const {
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
        const auto place = static_cast<std::size_t>(child.offset_debug());
        const auto elision = std::ranges::lower_bound(elisions_, place, {}, &Elision::place);
        if (elision != elisions_.end() && elision->place == place) text = elision->text;
        if (text.empty()) continue;
        if (!all.empty() && room.empty()) room = all;
        all = all.empty() ? text : std::string_view((room += ' ') += text);
    }
    return all;
}

/// The `size` bytes of an array, decompressed and without their header.
std::string_view XmlArrays::unwrapped(std::string_view bytes, double size, std::string& room) const {
    const NumberType word{NumberType::Kind::without_sign,
                          root().attribute("header_type").value() == std::string_view("UInt64") ? 8U : 4U};
    const auto take_words = [&](double count) {
        require_sound(count * word.bytes_for(1) <= static_cast<double>(bytes.size()), "it ends too early");
        std::vector<double> words =
            binary_numbers<double>(bytes, word, static_cast<std::size_t>(count), is_big_endian_);
        bytes.remove_prefix(words.size() * word.size);
        return words;
    };
    const std::string_view packer = root().attribute("compressor").value();
    if (packer.empty()) {
        // Some writers count the header too, or the letters of base64. That does no harm if nothing more
        // follows.
        const double stated = take_words(1)[0];
        const std::string_view more =
            bytes.substr(static_cast<std::size_t>(std::min(size, static_cast<double>(bytes.size()))));
        if (stated < size || size == 0 || !trimmed(more).empty()) require_size(stated, size, "bytes");
        require_sound(size <= static_cast<double>(bytes.size()), "it ends too early");
        return bytes;
    }
    const Unpack unpack = unpacker_named(packer);
    const std::vector<double> head = take_words(3);  // the blocks, the size of each, and that of the last
    const std::vector<double> packed_sizes = take_words(head[0]);
    require_size(head[0] > 0 ? (head[0] - 1) * head[1] + (head[2] > 0 ? head[2] : head[1]) : 0, size,
                 "bytes");
    const double best_packing = packer == "vtkLZMADataCompressor" ? 7200 : 1100;
    require_sound(size <= best_packing * static_cast<double>(bytes.size()), "it ends too early");
    room.reserve(static_cast<std::size_t>(size));
    for (const double packed : packed_sizes) {
        const double length = std::min(head[1], size - static_cast<double>(room.size()));
        require_sound(packed <= static_cast<double>(bytes.size()) && length <= best_packing * packed,
                      "it ends too early");
        const std::string_view block = bytes.substr(0, static_cast<std::size_t>(packed));
        room.resize(room.size() + static_cast<std::size_t>(length));
        require_sound(unpack(block, std::span(room).last(static_cast<std::size_t>(length))),
                      "it cannot be unpacked");
        bytes.remove_prefix(block.size());
    }
    require_size(static_cast<double>(room.size()), size, "bytes");
    return room;
}

template <class T>
std::vector<T> XmlArrays::decoded(const pugi::xml_node& array, std::uint64_t count) const {
    const std::optional<NumberType> type = number_type_named(array.attribute("type").value());
    require_sound(type.has_value(), "its type is none of VTK's numbers");
    const std::string_view format = array.attribute("format").value();
    std::string text_room;
    std::string_view bytes = stored(array, text_room);
    if (format != "binary" && format != "appended") {
        std::vector<T> numbers = take_numbers<T>(bytes, count);
        require_size(static_cast<double>(numbers.size() + text_numbers<T>(bytes).size()),
                     static_cast<double>(count), "values");
        return numbers;
    }
    if (format == "binary" ||
        root().child("AppendedData").attribute("encoding").value() != std::string_view("raw"))
        bytes = text_room = from_base64_lines(bytes);
    std::string room;
    return binary_numbers<T>(unwrapped(bytes, type->bytes_for(count), room), *type, count, is_big_endian_);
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
    std::string room;
    if (trimmed(stored(array, room)).empty()) return true;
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
    std::string how = array.parent().name();
    for (const pugi::xml_node& node : {root(), root().child("AppendedData"), array}) {
        for (const pugi::xml_attribute& one : node.attributes()) {
            if (one.name() != std::string_view("offset"))
                how += fmt::format(" {}={}", one.name(), one.value());
        }
    }
    std::string room;
    return hash_of(how, hash_bytes(stored(array, room)));
}

template std::vector<float> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;
template std::vector<double> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;
template std::vector<std::int32_t> XmlArrays::read(const pugi::xml_node&, std::uint64_t) const;

}  // namespace oscar
