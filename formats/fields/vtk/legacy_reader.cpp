#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/vtk/cell_lists.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "formats/fields/vtk/legacy_tokenizer.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/ghost_marks.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

constexpr std::array poly_data_keywords{"vertices", "lines", "polygons", "triangle_strips"};

class LegacyReader {
public:
    LegacyReader(std::string_view bytes, geometry::WantedFields wanted)
        : tokens_(bytes), wanted_(std::move(wanted)) {}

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
    using Index = MeshIndex;

    /// The points or the cells that arrays belong to from here on.
    struct Owner {
        bool is_cells;
        std::size_t count;
    };

    /// Reads one section. Returns false at the end of the file.
    bool take_section() {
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
        } else if (!take_shape(word, what) && !(owner_ && take_attribute(word, what))) {
            throw Error(
                parse_number(word)
                    ? "this file is damaged: an array has more numbers than its count says"
                    : fmt::format("this file is cut short or damaged: `{}` is no keyword here", what));
        }
        return true;
    }

    /// Reads a type name, and then an array of that type.
    template <class T>
    std::vector<T> typed_numbers(std::uint64_t count, std::size_t width, const std::string& what) {
        const std::string type = tokens_.keyword();
        std::vector<T> numbers = tokens_.numbers<T>(type, count * width, what);
        tokens_.component_names(width);
        return numbers;
    }

    bool take_shape(const std::string& word, const std::string& what) {
        if (word == "dimensions") {
            const std::vector<double> dimensions = tokens_.plain_numbers(3, what);
            extent_ = GridExtent::of({0, dimensions[0] - 1, 0, dimensions[1] - 1, 0, dimensions[2] - 1});
        } else if (word == "extent") {
            extent_ = GridExtent::of(tokens_.plain_numbers(6, what));
        } else if (word == "origin" || word == "spacing" || word == "aspect_ratio" || word == "direction") {
            frame_[word == "aspect_ratio" ? "spacing" : word] =
                tokens_.plain_numbers(word == "direction" ? 9 : 3, what);
        } else if (word == "points") {
            positions_ = geometry::positions_from(typed_numbers<double>(tokens_.count(what), 3, what), 3);
        } else if (word == "x_coordinates" || word == "y_coordinates" || word == "z_coordinates") {
            axes_.at(word[0] - 'x') = typed_numbers<double>(tokens_.count(what), 1, what);
        } else if (word == "cells" || std::ranges::count(poly_data_keywords, word) > 0) {
            cells_[word] = take_cells(what);
        } else if (word == "cell_types") {
            types_ = tokens_.numbers<Index>("int", tokens_.count(what), what);
        } else if (word == "blanking") {
            std::vector<float> marks = typed_numbers<float>(tokens_.count(what), 1, what);
            for (float& mark : marks) mark = mark == 0 ? geometry::hidden_point : 0;
            add_array(geometry_, Field::of(geometry::ghost_field, std::move(marks)));
        } else {
            return false;
        }
        return true;
    }

    /// Before version 5, each list begins with its length.
    IndexLists take_cells(const std::string& what) {
        const std::size_t count = tokens_.count(what);
        const std::size_t size = tokens_.count(what);
        if (tokens_.take_keyword("offsets")) {
            std::vector<Index> offsets = typed_numbers<Index>(count, 1, "OFFSETS");
            if (!tokens_.take_keyword("connectivity"))
                throw Error(
                    "this file is cut short or damaged: `CONNECTIVITY` does not follow its `OFFSETS`");
            return {std::move(offsets), typed_numbers<Index>(size, 1, "CONNECTIVITY")};
        }
        std::vector<Index> items = tokens_.numbers<Index>("int", size, what);
        std::vector<Index> offsets{0};
        std::size_t at = 0;
        while (at < size && static_cast<std::size_t>(items[at]) < size - at) {
            const Index length = items[at++];
            std::copy(items.data() + at, items.data() + at + length, items.data() + offsets.back());
            offsets.push_back(offsets.back() + length);
            at += length;
        }
        if (at != size || offsets.size() != count + 1)
            throw Error(fmt::format("this file is damaged: the numbers of `{}` do not make {}", what,
                                    counted(count, "cell")));
        items.resize(offsets.back());
        return {std::move(offsets), std::move(items)};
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
            std::vector<float> values = tokens_.numbers<float>("unsigned_char", width * owner_->count, name);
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
        if (!stored || !is_array_wanted(wanted_, name) || count * width == 0) {
            tokens_.skip_array(type, count * width, name);
            tokens_.component_names(width);
            if (!stored) leave_out_text_array(geometry_, name);
            return;
        }
        Field field =
            stored->is_float() && tokens_.is_binary()
                ? field_from(name, tokens_.numbers<float>(type, count * width, name), width, owner_->is_cells)
                : field_from(name, tokens_.numbers<double>(type, count * width, name), width,
                             owner_->is_cells);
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

    geometry::ConnectivityBuilder listed_cells() {
        geometry::ConnectivityBuilder mesh;
        if (type_ == "unstructured_grid") add_listed_cells(mesh, types_, cells_["cells"], cells_["cells"]);
        if (tokens_.version() < 5.1) renumber_old_hexahedra(mesh);
        for (std::size_t kind = 0; type_ == "polydata" && kind < poly_data_types.size(); ++kind)
            add_poly_data_cells(mesh, poly_data_types.at(kind), cells_[poly_data_keywords.at(kind)]);
        // A file that is cut after its points is no cloud.
        if (mesh.types.empty() && !owner_ && !(positions_ && positions_->empty()))
            throw Error("this file is cut short: it ends before its cells");
        return mesh;
    }

    CellMesh finish() {
        const bool is_grid = type_ != "polydata" && type_ != "unstructured_grid";
        const bool is_image = type_ == "structured_points";
        if (type_.empty() || (is_grid && !extent_) || (is_image && !owner_ && frame_.size() < 2))
            throw Error("this file is cut short: it ends before its cells");
        if (is_grid && extent_->point_count() == 0 && geometry_.fields.empty()) return assemble_pieces({});
        geometry::ConnectivityBuilder mesh = is_grid ? extent_->mesh(is_image) : listed_cells();
        if (is_image)
            positions_ =
                ImageFrame::of(frame_["origin"], frame_["spacing"], frame_["direction"]).corners(*extent_);
        if (type_ == "rectilinear_grid") positions_ = rectilinear_positions(*extent_, axes_);
        if (positions_) geometry_.set_points(*positions_);
        geometry::set_cells(geometry_, std::move(mesh));
        return prepare_for_display(std::move(geometry_));
    }

    LegacyTokenizer tokens_;
    geometry::WantedFields wanted_;
    std::string type_;
    std::optional<GridExtent> extent_;
    std::map<std::string, std::vector<double>> frame_;
    std::array<std::vector<double>, 3> axes_;
    std::optional<std::vector<Vec3>> positions_;
    std::map<std::string, IndexLists> cells_;
    std::vector<Index> types_;
    std::optional<Owner> owner_;
    std::map<std::string, double> times_;
    CellMesh geometry_;
};

}  // namespace

CellMesh read_vtk_legacy(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    if (!is_vtk_legacy(bytes)) throw Error("this is no legacy VTK file, or it is cut short");
    CellMesh geometry = LegacyReader(bytes, wanted).read(extent.path);
    geometry.part = extent.context;
    return geometry;
}
OSCAR_LATE_EXPORT(read_vtk_legacy);

std::optional<double> time_in_vtk_legacy(std::string_view bytes) {
    return LegacyReader(bytes, std::vector<std::string>()).find_time();
}
OSCAR_LATE_EXPORT(time_in_vtk_legacy);

}  // namespace oscar::formats
