#include <fmt/core.h>

#include <map>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/text/lines.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

/// A backslash at the end of a line joins the next to it.
std::string with_lines_joined(std::string text) {
    if (text.find('\\') == std::string::npos) return text;
    std::string result;
    std::size_t pending_newlines = 0;  // added after the joined line, to keep line numbers
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = take_line(rest);
        const std::size_t at = line.size() - 1;
        const bool is_continued = line.size() > 1 && line[at] == '\\' && line[0] != '#' &&
                                  (is_blank(line[at - 1]) || is_digit(line[at - 1]));
        result += is_continued ? line.substr(0, at) : line;
        if (rest.empty() && !text.ends_with('\n')) break;
        ++pending_newlines;
        if (is_continued) {
            result.append(" ");
        } else {
            result.append(std::exchange(pending_newlines, 0), '\n');
        }
    }
    return result.append(pending_newlines, '\n');
}

/// A material's texture, as in `-s 2 2 1 old wood.png`.
struct TextureMap {
    std::string name;
    Vec2f scale{1};
    Vec2f offset{0};

    static TextureMap read(std::string_view rest) {
        TextureMap map;
        std::string_view option;
        for (int axis = 0;; ++axis) {
            std::string_view after = rest;
            const std::string_view word = take_word(after);
            const std::optional<double> number = parse_number(word);
            const bool is_value = !option.empty() && (number || word == "on" || word == "off");
            if (trimmed(after).empty() || !(word.starts_with('-') || is_value)) break;
            if (!is_value) std::tie(option, axis) = std::pair(word, -1);
            if (is_value && number && axis < 2 && (option == "-s" || option == "-o"))
                (option == "-s" ? map.scale : map.offset)[axis] = static_cast<float>(*number);
            rest = after;
        }
        map.name = trimmed(rest);
        return map;
    }
};

class ObjReader {
public:
    explicit ObjReader(const ModelFile& file) : file_(file) {}

    ModelData read() {
        const std::string text = with_lines_joined(file_.bytes);
        Lines lines(text, file_.path);
        while (lines.next()) parse_line(lines.line());
        check_truncation(lines.line(), text.ends_with('\n') || text.ends_with('\r'));
        for (auto& [key, facets] : meshes_) {
            const auto& [node, material, is_line_mesh] = key;
            copy_used_points(facets, all_.points);
            const ModelMaterial resolved = apply_material(facets, material);
            model_.add_mesh(node, {std::move(facets), resolved});
        }
        for (auto& [node, points] : point_elements_) {
            if (!meshes_.empty()) model_.add_mesh(node, {std::move(points)});
        }
        if (meshes_.empty()) {
            geometry::Facets cloud{all_.points};
            for (std::size_t i = 0; i < colors_.size() && colors_.back(); ++i)
                cloud.colors.push_back(colors_[i].value_or(Rgba(0)));
            model_.add_mesh(model_.add_node({}), {std::move(cloud)});
        }
        model_.info.points = all_.points.size();
        return std::move(model_);
    }

private:
    struct ObjMaterial {
        ModelMaterial material;
        TextureMap map;
        std::string mask;  ///< The file name of the opacity map.
        std::shared_ptr<ModelFile> library;
    };

    void parse_line(const Line& line) {
        std::string_view rest = line.text;
        const std::string_view keyword = take_word(rest);
        const auto number = [&] { return line.number_in(take_word(rest)); };
        const auto has_more = [&] { return !trimmed(rest).empty() && trimmed(rest)[0] != '#'; };
        if (keyword == "v") {
            all_.points.push_back(Vec3{number(), number(), number()});
            std::vector<double> more;
            while (has_more()) more.push_back(number());
            const Vec3 rgb = more.size() >= 3 ? Vec3(more[0], more[1], more[2]) : Vec3(0);
            colors_.push_back(more.size() >= 3
                                  ? std::optional(geometry::rgba_of(
                                        std::max({rgb.r, rgb.g, rgb.b}) > 1.001 ? rgb / 255.0 : rgb))
                                  : std::nullopt);
        } else if (keyword == "vn") {
            // Some writers give NaN for a face with no area.
            Vec3f& normal = normals_.emplace_back();
            for (int axis = 0; axis < 3; ++axis)
                normal[axis] =
                    static_cast<float>(std::clamp(parse_number(take_word(rest)).value_or(0), -1e30, 1e30));
        } else if (keyword == "vt") {
            uvs_.emplace_back(Vec2{number(), has_more() ? number() : 0});
        } else if (keyword == "f" || keyword == "l" || keyword == "p") {
            corners_.clear();
            while (has_more()) corners_.push_back(parse_corner(take_word(rest), line));
            if (keyword == "f") {
                add_polygon(line);
            } else if (keyword == "l") {
                add_lines();
            } else {
                add_points();
            }
        } else {
            parse_state_line(keyword, std::string(trimmed(rest)), line);
        }
    }

    void parse_state_line(std::string_view keyword, const std::string& name, const Line& line) {
        if (keyword == "o") {
            object_ = node_ = node_named(name, -1);
        } else if (keyword == "g") {
            const bool is_the_object =
                name.empty() || name == "default" || (object_ >= 0 && model_.nodes[object_].name == name);
            node_ = is_the_object ? object_ : node_named(name, object_);
        } else if (keyword == "usemtl") {
            material_ = name;
        } else if (keyword == "mtllib") {
            read_libraries(name, line);
        } else if (keyword == "surf" || keyword == "curv") {
            model_.warn(line.warning("free-form surfaces and curves are left out"));
        } else if (!keyword.starts_with('#') && keyword != "\x1A" &&
                   !std::ranges::all_of(keyword, [](char byte) {
                       return (byte >= 'a' && byte <= 'z') || byte == '_' || byte == '2';
                   })) {
            throw line.error(fmt::format("`{:.40}` has no place in an OBJ file", keyword), keyword);
        }
    }

    int node_named(const std::string& name, int parent) {
        const auto [known, is_new] = nodes_.try_emplace({name, parent});
        if (is_new) known->second = model_.add_node({name, parent});
        return known->second;
    }

    geometry::FaceCorner parse_corner(std::string_view word, const Line& line) {
        std::string_view rest = word;
        const auto next = [&](std::size_t count, const char* what) -> std::optional<std::uint32_t> {
            const std::string_view part = rest.substr(0, rest.find('/'));
            rest.remove_prefix(std::min(part.size() + 1, rest.size()));
            if (part.empty()) return std::nullopt;
            const double index = line.number_in(part);
            const double resolved = index < 0 ? static_cast<double>(count) + index : index - 1;
            if (resolved >= 0 && resolved < static_cast<double>(count))
                return static_cast<std::uint32_t>(resolved);
            if (count == 0 && part.data() != word.data()) return std::nullopt;
            throw line.error(fmt::format("there is no {} {}: there are {} so far", what, part, count), part);
        };
        const auto point = next(all_.points.size(), "point");
        if (!point) throw line.error("this corner names no point", word);
        geometry::FaceCorner corner{.point = *point, .color = colors_[*point]};
        if (const auto uv = next(uvs_.size(), "texture coordinate")) corner.uv = uvs_[*uv];
        if (const auto normal = next(normals_.size(), "normal")) corner.normal = normals_[*normal];
        is_used_.resize(all_.points.size());
        is_used_[*point] = true;
        return corner;
    }

    geometry::Facets& current(bool is_line_mesh) {
        if (node_ < 0) node_ = node_named("", -1);
        return meshes_[{node_, material_, is_line_mesh}];
    }

    void add_polygon(const Line& line) {
        if (corners_.size() < 3)
            throw line.error(fmt::format("this face has {}", counted(corners_.size(), "corner")))
                .hint("the file may have been cut short");
        is_last_face_inconsistent_ = corners_.back().normal.has_value() != corners_[0].normal.has_value() ||
                                     corners_.back().uv.has_value() != corners_[0].uv.has_value();
        geometry::Facets& facets = current(false);
        facets.points.swap(all_.points);
        geometry::add_face(facets, corners_);
        facets.points.swap(all_.points);
        ++model_.info.cells;
    }

    void add_lines() {
        for (std::size_t i = 1; i < corners_.size(); ++i)
            current(true).lines.push_back({corners_[i - 1].point, corners_[i].point});
    }

    void add_points() {
        if (node_ < 0) node_ = node_named("", -1);
        for (const geometry::FaceCorner& corner : corners_)
            point_elements_[node_].points.push_back(all_.points[corner.point]);
    }

    /// OBJ has no counts and no end mark. But faces come after their points, so truncation leaves unused
    /// points.
    void check_truncation(const Line& last, bool ends_in_newline) {
        const std::size_t unused = all_.points.size() - std::ranges::count(is_used_, true);
        const bool is_cloud = meshes_.empty() && uvs_.empty() && material_.empty() && materials_.empty();
        const bool ends_in_face = last.text.starts_with("f ") || last.text.starts_with("l ");
        if (!ends_in_newline &&
            (is_last_face_inconsistent_ ||
             (unused > 0 && (!ends_in_face || 20 * unused > all_.points.size()))) &&
            !last.text.starts_with('#'))
            throw last
                .error(fmt::format("the file stops within a line, with {} that no face uses",
                                   counted(unused, "point")))
                .hint("it may have been cut short; if it is whole, add a line end");
        if (meshes_.empty() && !all_.points.empty()) {
            if (!is_cloud)
                throw last.error("the file ends before its first face").hint("it may have been cut short");
            model_.warn(last.warning("there are no faces, so the points are shown"));
        } else if (unused > 0 && (!is_used_.back() || is_used_.size() < all_.points.size() ||
                                  20 * unused > all_.points.size())) {
            model_.warn(last.warning(
                fmt::format("{} of the {} points are in no face, so the file may have been cut short", unused,
                            all_.points.size())));
        }
    }

    void read_libraries(const std::string& names, const Line& line) {
        if (auto whole = file_.find_relative(names))
            return read_library(std::make_shared<ModelFile>(std::move(*whole)));
        for (const std::string_view name : split_words(names)) {
            auto library = file_.find_relative(std::string(name));
            if (!library) return model_.warn(line.warning("the materials in `" + names + "` are missing"));
            read_library(std::make_shared<ModelFile>(std::move(*library)));
        }
    }

    void read_library(const std::shared_ptr<ModelFile>& library) {
        const std::string& text = library->bytes;
        ObjMaterial unnamed;
        ObjMaterial* entry = &unnamed;
        for (Lines lines(text, library->path); lines.next();) {
            const Line& line = lines.line();
            std::string_view rest = line.text;
            const std::string keyword = lower_case(take_word(rest));
            const std::vector<std::string_view> words = split_words(rest);
            const auto fraction_at = [&](std::size_t i) {
                return std::clamp(line.number_in(words[std::min(i, words.size() - 1)]), 0.0, 1.0);
            };
            if (keyword == "newmtl") entry = &(materials_[std::string(trimmed(rest))] = {.library = library});
            if (keyword == "map_kd") entry->map = TextureMap::read(rest);
            if (keyword == "map_d") entry->mask = TextureMap::read(rest).name;
            if (words.empty() || !parse_number(words[0])) continue;
            if (keyword == "kd") {
                const Vec3 rgb(fraction_at(0), fraction_at(1), fraction_at(2));
                entry->material.color = text.starts_with("# Blender") ? Color::from_linear(rgb) : Color{rgb};
            }
            // Exporters disagree on whether 0 or 1 is transparent, so a wholly invisible material is ignored.
            if (keyword == "d" && fraction_at(0) > 0) entry->material.opacity = fraction_at(0);
            if (keyword == "tr" && fraction_at(0) < 1 && entry->material.opacity == 1)
                entry->material.opacity = 1 - fraction_at(0);
        }
    }

    ModelMaterial apply_material(geometry::Facets& facets, const std::string& material) {
        const auto found = materials_.find(material);
        if (found == materials_.end()) return {};
        ModelMaterial result = found->second.material;
        const TextureMap& map = found->second.map;
        if (!map.name.empty()) result.texture = add_picture(model_, *found->second.library, map.name);
        const std::string& mask = found->second.mask;
        result.uses_alpha = !mask.empty() && mask == map.name;
        if (!mask.empty() && !result.uses_alpha)
            model_.note(*found->second.library,
                        "a `map_d` that is another picture than its `map_Kd` is left out");
        for (Vec2f& uv : facets.uvs) uv = uv * map.scale + map.offset;
        // By the format, `Kd` multiplies the texture, but most exporters leave a stale colour there.
        if (result.texture >= 0) result.color.reset();
        return result;
    }

    const ModelFile& file_;
    ModelData model_{{.format = "OBJ"}};
    geometry::Facets all_;
    std::vector<std::optional<Rgba>> colors_;
    std::vector<bool> is_used_;
    std::vector<Vec3f> normals_;
    std::vector<Vec2f> uvs_;
    std::vector<geometry::FaceCorner> corners_;
    std::map<std::string, ObjMaterial> materials_;
    std::map<std::pair<std::string, int>, int> nodes_;
    std::map<std::tuple<int, std::string, bool>, geometry::Facets> meshes_;
    std::map<int, geometry::Facets> point_elements_;  ///< Keyed by node index.
    int object_ = -1;
    int node_ = -1;
    std::string material_;
    bool is_last_face_inconsistent_ = false;
};

}  // namespace

ModelData read_obj(const ModelFile& file) {
    return ObjReader(file).read();
}

}  // namespace oscar::formats
