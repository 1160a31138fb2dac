#include <fmt/core.h>

#include <map>

#include "base/binary_reader.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/text_cursor.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

struct NumberType {
    double (*take)(BinaryReader&) = nullptr;
    double color_scale = 1;
};

template <class T>
constexpr NumberType type_of{[](BinaryReader& bytes) { return static_cast<double>(bytes.take<T>()); },
                             std::is_floating_point_v<T> ? 1.0 : (sizeof(T) == 2 ? 65535.0 : 255.0)};

NumberType type_named(std::string_view word, const Line& line) {
    static const std::map<std::string_view, NumberType> types{
        {"char", type_of<std::int8_t>},     {"int8", type_of<std::int8_t>},
        {"uchar", type_of<std::uint8_t>},   {"uint8", type_of<std::uint8_t>},
        {"short", type_of<std::int16_t>},   {"int16", type_of<std::int16_t>},
        {"ushort", type_of<std::uint16_t>}, {"uint16", type_of<std::uint16_t>},
        {"int", type_of<std::int32_t>},     {"int32", type_of<std::int32_t>},
        {"uint", type_of<std::uint32_t>},   {"uint32", type_of<std::uint32_t>},
        {"int64", type_of<std::int64_t>},   {"uint64", type_of<std::uint64_t>},
        {"float", type_of<float>},          {"float32", type_of<float>},
        {"double", type_of<double>},        {"float64", type_of<double>}};
    const auto found = types.find(word);
    if (found == types.end())
        throw line.error(fmt::format("`{:.40}` is no type of PLY", as_utf8(word)), word);
    return found->second;
}

struct Property {
    std::string name;
    NumberType type;
    std::optional<NumberType> count;  ///< The type of a list's length; unset for a scalar.
    std::vector<double> values;       ///< The values in the item being read.
    bool is_used = false;
};

struct PlyElement {
    std::string name;
    double count = 0;
    std::vector<Property> properties;

    /// Finds a property with one of these names, and marks it as used.
    const Property* find(std::initializer_list<const char*> names, bool is_list = false) {
        const auto found = std::ranges::find_if(properties, [&](const Property& property) {
            return property.count.has_value() == is_list && std::ranges::count(names, property.name) > 0;
        });
        if (found == properties.end()) return nullptr;
        found->is_used = true;
        return &*found;
    }
};

/// Three properties that belong together.
struct Triple {
    std::array<const Property*, 3> parts;

    explicit operator bool() const { return std::ranges::count(parts, nullptr) == 0; }
    Vec3 value() const { return {parts[0]->values[0], parts[1]->values[0], parts[2]->values[0]}; }
    std::optional<Rgba> color() const {
        return *this && std::isfinite(glm::length(value()))
                   ? std::optional(geometry::rgba_of(value() / parts[0]->type.color_scale))
                   : std::nullopt;
    }
};

Triple colors_of(PlyElement& element) {
    return {{element.find({"red", "diffuse_red", "r"}), element.find({"green", "diffuse_green", "g"}),
             element.find({"blue", "diffuse_blue", "b"})}};
}

class PlyReader {
public:
    explicit PlyReader(const ModelFile& file) : file_(file) {
        const bool is_text =
            std::string_view(file.bytes).substr(0, file.bytes.find("end_header")).find("format binary") ==
            std::string::npos;
        if (is_text) decoded_ = file.bytes;
        const std::string_view all = is_text ? decoded_ : file.bytes;
        const std::string_view body = read_header(all);
        if (!is_text) {
            bytes_.emplace(body, is_big_endian_, file.path, all.size() - body.size());
            return;
        }
        // The header is blanked, so that the cursor counts lines from the top.
        std::replace_if(
            decoded_.begin(), decoded_.end() - std::ssize(body), [](char byte) { return byte != '\n'; }, ' ');
        words_.emplace(decoded_, file.path, TextCursor::Syntax());
    }

    ModelData read() {
        for (PlyElement& element : elements_) {
            if (element.name == "vertex") {
                read_points(element);
            } else if (element.name == "face" || element.name == "tristrips") {
                read_faces(element);
            } else {
                const Property* from = element.find({"vertex1"});
                const Property* to = element.find({"vertex2"});
                for_each_item(element, [&] {
                    if (from != nullptr && to != nullptr)
                        lines_.push_back({point(from->values[0]), point(to->values[0])});
                });
            }
        }
        if (words_ && !words_->is_at_end()) throw words_->error("the file holds more than its header says");
        // Some writers close a binary file with a line end.
        if (bytes_ && file_.bytes.size() > bytes_->offset() + 2)
            model_.warn(bytes_->corruption_error(
                "the file holds more than its header says, and the rest is left out"));
        note_unused();
        model_.info.points = points_.size();
        add_meshes();
        return std::move(model_);
    }

private:
    std::string_view read_header(std::string_view all) {
        Lines lines(all, file_.path);
        while (lines.next()) {
            const Line& line = lines.line();
            std::string_view rest = line.text;
            const std::string_view keyword = take_word(rest);
            if (keyword == "end_header") return lines.rest();
            if (keyword == "format") is_big_endian_ = take_word(rest) == "binary_big_endian";
            if (keyword == "comment" && lower_case(take_word(rest)) == "texturefile")
                textures_.push_back(add_picture(model_, file_, as_utf8(trimmed(rest))));
            if (keyword == "element")
                elements_.push_back({std::string(take_word(rest)), line.number_in(take_word(rest))});
            if (keyword != "property") continue;
            if (elements_.empty()) throw line.error("this property belongs to no element");
            Property& property = elements_.back().properties.emplace_back();
            std::string_view type = take_word(rest);
            if (type == "list") {
                property.count = type_named(take_word(rest), line);
                type = take_word(rest);
            }
            property.type = type_named(type, line);
            property.name = take_word(rest);
        }
        throw lines.line().error("the file ends before `end_header`").hint("it may have been cut short");
    }

    void add_meshes() {
        const int node = model_.add_node({});
        for (auto& [texture, facets] : faces_) {
            if (facets.triangles.empty()) continue;
            if (texture >= 0 && !facets.uvs.empty()) facets.colors.clear();
            if (faces_.size() == 1 && lines_.empty()) {
                facets.points.swap(points_);
            } else {
                copy_used_points(facets, points_);
            }
            model_.add_mesh(node, {std::move(facets), {.texture = texture}});
        }
        geometry::Facets rest{.lines = lines_};
        if (model_.meshes.empty()) {
            rest.points = std::move(points_);
            if (!colors_.empty() && colors_[0].a > 0) rest.colors = std::move(colors_);
        } else {
            copy_used_points(rest, points_);
        }
        model_.add_mesh(node, {std::move(rest)});
    }

    /// `number` is an index among the textures that the header names.
    void add_polygon(std::span<const geometry::FaceCorner> corners, double number = 0) {
        const bool is_named = number >= 0 && number < static_cast<double>(textures_.size());
        geometry::Facets& facets = faces_[is_named ? textures_[static_cast<std::size_t>(number)] : -1];
        facets.points.swap(points_);
        geometry::add_face(facets, corners);
        facets.points.swap(points_);
    }

    void note_unused() {
        constexpr std::size_t max_listed = 8;
        std::vector<std::string> names;
        for (PlyElement& element : elements_) {
            element.find({"alpha"});  // nearly always opaque
            for (const Property& property : element.properties) {
                if (!property.is_used && element.count > 0 && names.size() <= max_listed)
                    names.push_back(names.size() < max_listed ? as_utf8(element.name + " " + property.name)
                                                              : "and more");
            }
        }
        if (!names.empty()) model_.note(file_, "these properties are left out: " + joined(names));
    }

    Error error(const std::string& message) const {
        return words_ ? words_->error(message, last_word_) : bytes_.value().corruption_error(message);
    }

    double take(const NumberType& type) {
        if (!words_) return type.take(bytes_.value());
        last_word_ = words_->take();
        const std::optional<double> number = parse_number(last_word_);
        if (!number) throw error(not_a_number(last_word_).message);
        return *number;
    }

    void for_each_item(PlyElement& element, const auto& visit) {
        if (element.count < 0 || element.count > static_cast<double>(file_.bytes.size()))
            throw error(fmt::format("the file is too short for the {} items of `{}`",
                                    format_number(element.count), as_utf8(element.name)))
                .hint("it may have been cut short");
        for (auto left = static_cast<std::size_t>(element.count); left > 0 && !element.properties.empty();
             --left) {
            for (Property& property : element.properties) {
                const double count = property.count ? take(*property.count) : 1;
                if (!(count >= 0 && count <= static_cast<double>(file_.bytes.size())))
                    throw error("a list cannot have " + format_number(count) + " items here");
                property.values.resize(static_cast<std::size_t>(count));
                for (double& value : property.values) value = take(property.type);
            }
            visit();
        }
    }

    std::uint32_t point(double index) const {
        return checked_point_index(std::isnan(index) ? -1 : index, points_.size(),
                                   [&](const std::string& message) { return error(message); });
    }

    geometry::FaceCorner corner_at(double index) const {
        geometry::FaceCorner corner{.point = point(index)};
        if (corner.point < colors_.size() && colors_[corner.point].a > 0)
            corner.color = colors_[corner.point];
        if (corner.point < normals_.size()) corner.normal = normals_[corner.point];
        if (corner.point < uvs_.size()) corner.uv = uvs_[corner.point];
        return corner;
    }

    void read_points(PlyElement& element) {
        const Triple position{{element.find({"x"}), element.find({"y"}), element.find({"z"})}};
        const Triple normal{{element.find({"nx"}), element.find({"ny"}), element.find({"nz"})}};
        const Property* u = element.find({"s", "u", "texture_u"});
        const Triple uv{{u, element.find({"t", "v", "texture_v"}), u}};
        const Triple color = colors_of(element);
        if (!position) throw Error("its vertices lack x, y or z");
        // A point takes three bytes at least, whatever the header claims.
        if (element.count > 0)
            points_.reserve(static_cast<std::size_t>(
                std::min(element.count, static_cast<double>(file_.bytes.size()) / 3)));
        for_each_item(element, [&] {
            if (!std::isfinite(glm::length(position.value()))) throw error("this point is not finite");
            points_.push_back(position.value());
            if (color) colors_.push_back(color.color().value_or(Rgba(0)));
            if (normal) normals_.emplace_back(normal.value());
            if (uv) uvs_.emplace_back(uv.value());
        });
        if (!colors_.empty()) colors_.resize(points_.size(), Rgba(0));
    }

    void read_faces(PlyElement& element) {
        const Property* indices = element.find({"vertex_indices", "vertex_index"}, true);
        const Property* uvs = element.find({"texcoord"}, true);
        const Property* texture = element.find({"texnumber"});
        const Triple color = colors_of(element);
        if (indices == nullptr && element.count > 0) throw Error("its faces have no `vertex_indices`");
        std::vector<geometry::FaceCorner> face;
        for_each_item(element, [&] {
            ++model_.info.cells;
            if (element.name == "tristrips") return add_strips(indices->values);
            face.clear();
            for (const double index : indices->values) {
                const std::size_t at = 2 * face.size();
                geometry::FaceCorner& corner = face.emplace_back(corner_at(index));
                if (color) corner.color = color.color();
                if (uvs != nullptr && at + 1 < uvs->values.size())
                    corner.uv = Vec2(uvs->values[at], uvs->values[at + 1]);
            }
            if (face.size() == 2) {
                lines_.push_back({face[0].point, face[1].point});
            } else {
                add_polygon(face, texture != nullptr ? texture->values[0] : 0);
            }
        });
    }

    void add_strips(const std::vector<double>& indices) {
        std::size_t length = 0;
        for (std::size_t i = 0; i < indices.size(); ++i) {
            length = indices[i] < 0 ? 0 : length + 1;
            const std::size_t flip = 1 - length % 2;
            if (length >= 3)
                add_polygon(std::array{corner_at(indices[i - 2 + flip]), corner_at(indices[i - 1 - flip]),
                                       corner_at(indices[i])});
        }
    }

    const ModelFile& file_;
    std::string decoded_;
    std::optional<TextCursor> words_;
    std::optional<BinaryReader> bytes_;
    std::string_view last_word_;
    bool is_big_endian_ = false;
    std::vector<PlyElement> elements_;
    std::vector<Bond> lines_;
    std::vector<Vec3> points_;
    // These have an item for each point, or none.
    std::vector<Rgba> colors_;
    std::vector<Vec3f> normals_;
    std::vector<Vec2f> uvs_;
    std::vector<int> textures_;
    std::map<int, geometry::Facets> faces_;  ///< Keyed by texture index.
    ModelData model_{{.format = "PLY"}};
};

}  // namespace

ModelData read_ply(const ModelFile& file) {
    return PlyReader(file).read();
}

}  // namespace oscar::formats
