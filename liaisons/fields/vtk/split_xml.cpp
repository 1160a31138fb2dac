#include "liaisons/fields/vtk/split_xml.hpp"

#include <libdeflate.h>
#include <lz4.h>

#include <climits>
#include <cstring>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <sstream>
#include <utility>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "liaisons/fields/tensors.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

constexpr std::string_view lz4_packer = "vtkLZ4DataCompressor";

/// Thrown for whatever VTK had better read, or explain.
struct Unusual {};

void require(bool is_usual) {
    if (!is_usual) throw Unusual();
}

/// Padding may stand in the middle, since a header is encoded apart from its data.
std::string from_base64(std::string_view text) {
    static const auto values = [] {
        std::array<std::int8_t, 256> table{};
        table.fill(-1);
        std::int8_t next = 0;
        for (const unsigned char letter :
             std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"))
            table[letter] = next++;
        return table;
    }();
    text = trimmed(text);
    require(text.size() % 4 == 0);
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
            require(bits >= 0 && text[at + 3] == '=');
        }
        out[0] = static_cast<char>(bits >> 16);
        out[1] = static_cast<char>(bits >> 8);
        out[2] = static_cast<char>(bits);
        out += count;
    }
    bytes.resize(out - bytes.data());
    return bytes;
}

class Splitter {
public:
    explicit Splitter(std::string_view bytes) {
        // Long text is left where it is, and `@` and its number stand for it.
        constexpr std::size_t longest_kept = 200;
        std::string outline;
        while (!bytes.empty()) {
            const std::size_t length = std::min(bytes.find('>'), bytes.size() - 1) + 1;
            const bool is_appended = bytes.starts_with("<AppendedData");
            outline += bytes.substr(0, length);
            bytes.remove_prefix(length);
            const std::string_view text =
                bytes.substr(0, is_appended ? bytes.rfind("</AppendedData>") : bytes.find('<'));
            bytes.remove_prefix(text.size());
            if (is_appended) {
                require(text.find('_') != std::string_view::npos);
                appended_ = text.substr(text.find('_') + 1);
            } else {
                outline += text.size() > longest_kept ? mark_for(text) : std::string(text);
            }
        }
        require(std::count(outline.begin(), outline.end(), '@') == std::ssize(texts_) &&
                document_.load_string(outline.c_str()));
        file_ = document_.child("VTKFile");
        for (const pugi::xpath_node& found : file_.select_nodes("//*[@offset]"))
            starts_.insert(found.node().attribute("offset").as_ullong());
    }

    SplitXml split(const WantedFields& wanted) {
        pugi::xml_node grid = file_.child(file_.attribute("type").value());
        pugi::xml_node piece = grid.child("Piece");
        const std::string_view packer = file_.attribute("compressor").value();
        require(!piece.empty() && piece.next_sibling("Piece").empty() &&
                !is(file_, "byte_order", "BigEndian") &&
                (packer.empty() || packer == "vtkZLibDataCompressor" || packer == lz4_packer) &&
                is(piece, "Extent", grid.attribute("WholeExtent").value()));
        SplitXml parts;
        for (const char* group : {"PointData", "CellData"}) {
            for (const pugi::xml_node& array : piece.child(group).children()) {
                const std::string name = as_utf8(array.attribute("Name").value());
                require(name != ghost_field && array.attribute("TimeStep").empty());
                if (!name.empty() && is_wanted(wanted, name))
                    parts.fields.push_back(field_in(array, name, group[0] == 'C'));
            }
            piece.remove_child(group);
        }
        grid.remove_child("FieldData");
        add_mesh(parts);
        return parts;
    }

private:
    static bool is(const pugi::xml_node& node, const char* attribute, std::string_view value) {
        return node.attribute(attribute).value() == value;
    }

    std::string mark_for(std::string_view text) {
        texts_.push_back(text);
        return "@" + std::to_string(texts_.size() - 1) + ";";
    }

    std::string_view appended_for(const pugi::xml_node& array) const {
        const std::uint64_t start = array.attribute("offset").as_ullong();
        const auto next = starts_.upper_bound(start);
        require(start <= appended_.size());
        return appended_.substr(start, next != starts_.end() ? *next - start : appended_.size());
    }

    template <class T>
    std::vector<float> numbers_in(std::string_view bytes) const {
        const std::size_t word = is(file_, "header_type", "UInt64") ? 8 : 4;
        const auto take_word = [&] {
            std::uint64_t number = 0;
            require(bytes.size() >= word);
            std::copy_n(bytes.begin(), word, reinterpret_cast<char*>(&number));
            bytes.remove_prefix(word);
            return number;
        };
        std::vector<T> items;
        if (const std::uint64_t first = take_word();
            file_.attribute("compressor").empty() || is(file_, "compressor", "")) {
            require(first <= bytes.size());
            items.resize(first / sizeof(T));
            std::copy_n(bytes.begin(), items.size() * sizeof(T), reinterpret_cast<char*>(items.data()));
        } else if (first > 0) {
            constexpr double best_packing = 1100;
            const std::uint64_t block = take_word();
            const std::uint64_t last = take_word();
            require(first < bytes.size() && last <= block &&
                    static_cast<double>(first - 1) * static_cast<double>(block) +
                            static_cast<double>(last > 0 ? last : block) <
                        best_packing * static_cast<double>(bytes.size()));
            std::vector<std::uint64_t> sizes(first);
            std::generate(sizes.begin(), sizes.end(), take_word);
            const std::uint64_t total = (first - 1) * block + (last > 0 ? last : block);
            require(total % sizeof(T) == 0);
            items.resize(total / sizeof(T));
            unpack(bytes, sizes, block, {reinterpret_cast<char*>(items.data()), total});
        }
        if constexpr (std::is_same_v<T, float>)
            return items;
        else
            return {items.begin(), items.end()};
    }

    void unpack(std::string_view bytes, const std::vector<std::uint64_t>& sizes, std::size_t block,
                std::span<char> room) const {
        const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
            is(file_, "compressor", lz4_packer) ? nullptr : libdeflate_alloc_decompressor(),
            &libdeflate_free_decompressor);
        for (const std::uint64_t size : sizes) {
            const std::size_t length = std::min(block, room.size());
            require(size <= bytes.size() && std::max<std::uint64_t>(size, length) <= INT_MAX);
            require(inflater ? libdeflate_zlib_decompress(inflater.get(), bytes.begin(), size, room.data(),
                                                          length, nullptr) == LIBDEFLATE_SUCCESS
                             : std::cmp_equal(
                                   LZ4_decompress_safe(bytes.begin(), room.data(), static_cast<int>(size),
                                                       static_cast<int>(length)),
                                   length));
            bytes.remove_prefix(size);
            room = room.subspan(length);
        }
    }

    Field field_in(const pugi::xml_node& array, const std::string& name, bool on_cells) const {
        using Decode = std::vector<float> (Splitter::*)(std::string_view) const;
        static const std::map<std::string, Decode> decoders{{"Float32", &Splitter::numbers_in<float>},
                                                            {"Float64", &Splitter::numbers_in<double>},
                                                            {"Int32", &Splitter::numbers_in<std::int32_t>},
                                                            {"Int64", &Splitter::numbers_in<std::int64_t>},
                                                            {"UInt8", &Splitter::numbers_in<std::uint8_t>}};
        const auto decoder = decoders.find(array.attribute("type").value());
        const std::size_t width = array.attribute("NumberOfComponents").as_uint(1);
        const bool is_inline = is(array, "format", "binary");
        require(decoder != decoders.end() && width > 0 && (is_inline || is(array, "format", "appended")));
        std::string_view text = is_inline ? trimmed(array.child_value()) : appended_for(array);
        if (is_inline && text.starts_with('@')) text = texts_.at(std::stoul(std::string(text.substr(1))));
        std::vector<float> values = !is_inline && is(file_.child("AppendedData"), "encoding", "raw")
                                        ? (this->*decoder->second)(text)
                                        : (this->*decoder->second)(from_base64(text));
        require(values.size() % width == 0);
        std::vector<std::string> names(width == 6 ? width : 0);
        for (std::size_t c = 0; c < names.size(); ++c)
            names[c] = array.attribute(("ComponentName" + std::to_string(c)).c_str()).value();
        return in_usual_order(Field::of(name, std::move(values), width, on_cells), names);
    }

    void add_mesh(SplitXml& parts) {
        std::string marks = "_";
        std::uint64_t offset = 0;
        for (const pugi::xpath_node& found : file_.select_nodes("//*[@offset]")) {
            marks += mark_for(appended_for(found.node()));
            found.node().attribute("offset") = offset;
            offset += texts_.back().size();
        }
        file_.child("AppendedData").text() = marks.c_str();
        std::ostringstream written;
        document_.save(written, "", pugi::format_raw);
        for (std::string_view rest = parts.own_text.emplace_back(written.str()); !rest.empty();) {
            parts.mesh.push_back(rest.substr(0, rest.find('@')));
            rest.remove_prefix(parts.mesh.back().size());
            if (rest.empty()) break;
            parts.mesh.push_back(texts_.at(std::stoul(std::string(rest.substr(1, rest.find(';'))))));
            rest.remove_prefix(rest.find(';') + 1);
        }
    }

    pugi::xml_document document_;
    pugi::xml_node file_;
    std::vector<std::string_view> texts_;
    std::string_view appended_;
    std::set<std::uint64_t> starts_;
};

}  // namespace

Digest SplitXml::mesh_key() const {
    Digest key;
    for (const std::string_view piece : mesh) key = hash_of(key, hash_bytes(piece));
    return key;
}

std::string SplitXml::mesh_file() const {
    std::string file;
    for (const std::string_view piece : mesh) file += piece;
    return file;
}

std::optional<SplitXml> split_xml(std::string_view bytes, const WantedFields& wanted) {
    try {
        return Splitter(bytes).split(wanted);
    } catch (const Unusual&) {
        return std::nullopt;
    }
}

}  // namespace oscar
