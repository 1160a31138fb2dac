#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/archive.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/far_search.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/legacy_shape.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

class LegacyReader {
public:
    LegacyReader(std::string_view bytes, FieldRequest request, PartMemo memo)
        : tokens_(bytes), request_(std::move(request)), memo_(std::move(memo)) {}

    CellMesh read(const std::string& path) {
        try {
            while (take_section()) {
            }
        } catch (Error& error) {
            tokens_.add_location(error, path);
            throw;
        }
        return finish();
    }

    std::optional<double> find_time() {
        while (times_.empty() && take_section()) {
        }
        for (const char* name : time_array_names) {
            if (times_.contains(name)) return times_[name];
        }
        return std::nullopt;
    }

private:
    struct KeptSections {
        LegacyShape shape;
        std::size_t length = 0;
        static std::size_t bytes() { return 0; }  // the mesh shares its arrays, and is counted
    };

    /// The points or the cells that arrays belong to from here on.
    struct Owner {
        bool is_cells;
        std::size_t count;
    };

    /// Reads one section. Returns false at the end of the file.
    bool take_section() {
        if (take_shape()) return true;
        const std::string word = tokens_.keyword();
        if (word.empty() || word.find_first_not_of(std::string_view("\0\x1a", 2)) == std::string::npos)
            return false;
        const std::string what = with_case_changed(as_utf8(word), true);
        if (word == "dataset") {
            type_ = tokens_.keyword();
            constexpr std::array known{"polydata", "unstructured_grid", "structured_points",
                                       "structured_grid", "rectilinear_grid"};
            if (std::ranges::count(known, type_) == 0) {
                if (std::ranges::any_of(known, [&](std::string_view one) { return one.starts_with(type_); }))
                    throw Error("this file is cut short");
                throw Error(fmt::format("a legacy data set of the type `{}` is not read", as_utf8(type_)))
                    .hint("save blocks as .vtm, and a table as CSV");
            }
        } else if (word == "point_data" || word == "cell_data") {
            owner_ = {word == "cell_data", tokens_.count(what)};
        } else if (word == "field") {
            take_field();
        } else if (word == "blanking") {
            Buffer<float> marks = tokens_.typed_numbers<float>(tokens_.count(what), 1, what);
            for (float& mark : marks) mark = mark == 0 ? geometry::hidden_point : 0;
            add_array(geometry_, Field::of(geometry::ghost_field, std::move(marks)));
        } else if (!owner_ || !take_attribute(word, what)) {
            throw Error(
                parse_number(word)
                    ? "this file is damaged: an array has more numbers than its count says"
                    : fmt::format("this file is cut short or damaged: `{}` is no keyword here", what));
        }
        return true;
    }

    /// Reads the sections of points and cells that come next. Most runs write the same ones at every step.
    bool take_shape() {
        const std::string word = LegacyTokenizer(tokens_).keyword();
        if (!has_shape_ && (word == "points" || word == "dimensions") && take_remembered_shape()) return true;
        if (!shape_.take_section(tokens_)) return false;
        has_shape_ = true;
        shape_key_.reset();
        return true;
    }

    /// Where text ends is not known before it is parsed, so all is hashed up to where the values seem to
    /// start.
    bool take_remembered_shape() {
        constexpr std::string_view mark = "_DATA ";
        const std::string_view rest = tokens_.rest();
        const std::string_view hashed =
            rest.substr(0, std::min(find_far(rest, mark), rest.size()) + mark.size());
        const Digest key = hash_of(hash_in_blocks(hashed), tokens_.is_binary());
        const auto kept = memo_.get("sections", key, [&] {
            KeptSections sections;
            LegacyTokenizer own = tokens_;
            try {
                while (sections.shape.take_section(own)) {
                }
            } catch (const Error&) {
                return KeptSections();  // it is met again, and located, when the file is read in turn
            }
            sections.length = rest.size() - own.rest().size();
            return sections.length + mark.size() <= hashed.size() || hashed.size() == rest.size()
                       ? sections
                       : KeptSections();
        });
        if (kept->length == 0) return false;
        shape_ = kept->shape;
        shape_key_ = key;
        has_shape_ = true;
        tokens_.skip(kept->length);
        return true;
    }

    bool take_attribute(const std::string& word, const std::string& what) {
        static const std::map<std::string, std::size_t> widths{
            {"scalars", 1},       {"vectors", 3},     {"normals", 3},
            {"tensors", 9},       {"tensors6", 6},    {"global_ids", 1},
            {"pedigree_ids", 1},  {"edge_flags", 1},  {"texture_coordinates", 0},
            {"color_scalars", 0}, {"lookup_table", 0}};
        if (!widths.contains(word)) return false;
        const std::string name = tokens_.name();
        std::size_t width = widths.at(word) > 0 ? widths.at(word) : tokens_.count(what);
        if (word == "lookup_table") {
            tokens_.skip_array("unsigned_char", 4 * width, name);
            geometry::add_left_out(geometry_, fmt::format("the colour table `{:.60}` is left out", name));
        } else if (word == "color_scalars") {
            // Colours go from 0 to 1 in text files, and from 0 to 255 in binary files.
            Buffer<float> values = tokens_.numbers<float>("unsigned_char", width * owner_->count, name);
            for (float& value : values) value = tokens_.is_binary() ? value : std::round(255 * value);
            tokens_.component_names(width);
            Field colors =
                Field::of(name, std::move(values), std::max<std::size_t>(width, 1), owner_->is_cells);
            colors.info.kind = FieldKind::color;
            if (!colors.values.empty()) add_array(geometry_, std::move(colors));
        } else {
            const std::string type = tokens_.keyword();
            if (word == "scalars") width = tokens_.count_or(1, what);
            if (word == "scalars" && tokens_.take_keyword("lookup_table")) tokens_.name();
            take_array(name, type, width, owner_->count);
        }
        return true;
    }

    void take_array(const std::string& name, const std::string& type, std::size_t width, std::size_t count) {
        const std::optional<NumberType> stored = number_type_named(type);
        if (!stored || !request_.reads(name) || count * width == 0) {
            tokens_.skip_array(type, count * width, name);
            tokens_.component_names(width);
            if (!stored) leave_out_text_array(geometry_, name);
            if (stored && count * width > 0 && request_.lists_unread)
                list_array(geometry_, name, width, owner_->is_cells);
            return;
        }
        Field field = tokens_.array(type, count * width, name).as_field(name, width, owner_->is_cells);
        field = maybe_whole(std::move(field), stored->kind != NumberType::Kind::real);
        add_array(geometry_,
                  geometry::with_named_components(std::move(field), tokens_.component_names(width)));
    }

    void take_field() {
        tokens_.name();
        for (std::size_t left = tokens_.count("FIELD"); left > 0; --left) {
            const std::string name = tokens_.name();
            if (name == "NULL_ARRAY") continue;
            const std::size_t width = tokens_.count(name.empty() ? "FIELD" : name);
            const std::size_t count = tokens_.count(name);
            const std::string type = tokens_.keyword();
            // Some programs put the time after their arrays.
            const bool is_time = std::ranges::count(time_array_names, name) > 0 && count * width == 1 &&
                                 number_type_named(type);
            if (is_time && (!owner_ || owner_->count != 1)) {
                const double time = tokens_.numbers<double>(type, 1, name)[0];
                times_[name] = type == "float" && tokens_.is_binary()
                                   ? shortest_decimal(static_cast<float>(time))
                                   : time;
            } else if (owner_) {
                take_array(name, type, width, count);
                continue;
            } else {
                tokens_.skip_array(type, count * width, name);
                leave_out_field_data(geometry_, name);
            }
            tokens_.component_names(width);
        }
    }

    CellMesh finish() {
        if (shape_.is_empty_grid(type_) && geometry_.fields.empty()) return assemble_pieces({}, memo_);
        const auto make = [&] { return shape_.mesh(type_, tokens_.version(), owner_.has_value()); };
        CellMesh mesh =
            shape_key_ ? memo_.mesh("shape",
                                    hash_of(*shape_key_, type_, tokens_.version(), owner_.has_value()), make)
                       : make();
        mesh.fields = std::move(geometry_.fields);
        mesh.unread_fields = std::move(geometry_.unread_fields);
        geometry::add_left_out(mesh, std::exchange(mesh.left_out, geometry_.left_out));
        geometry::check_field_lengths(mesh);
        return prepare_for_display(std::move(mesh), memo_);
    }

    LegacyTokenizer tokens_;
    FieldRequest request_;
    PartMemo memo_;
    std::string type_;
    LegacyShape shape_;
    bool has_shape_ = false;
    std::optional<Digest> shape_key_;  ///< Set if the shape is just what the memo holds.
    std::optional<Owner> owner_;
    std::map<std::string, double> times_;
    CellMesh geometry_;
};

}  // namespace

CellMesh read_vtk_legacy(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    if (!is_vtk_legacy(bytes)) throw Error("this is no legacy VTK file, or it is cut short");
    const auto [number, name] = split_context(extent.context);
    CellMesh geometry =
        LegacyReader(bytes, request_for_arrays(extent, wanted), PartMemo(extent, number)).read(extent.path);
    geometry.part = name;
    return geometry;
}
std::optional<double> time_in_vtk_legacy(std::string_view bytes) {
    const Extent alone;
    return LegacyReader(bytes, {std::vector<std::string>()}, PartMemo(alone)).find_time();
}
}  // namespace oscar::formats
