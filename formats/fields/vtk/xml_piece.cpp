#include "formats/fields/vtk/xml_piece.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

constexpr std::array poly_data_elements{"Verts", "Lines", "Polys", "Strips"};

std::size_t count_in(const pugi::xml_node& node, const std::string& attribute, const char* fallback = "0") {
    return parse_count(node.attribute(attribute.c_str()).as_string(fallback), attribute);
}

std::vector<double> numbers_of_attribute(const pugi::xml_node& node, const char* attribute) {
    return text_numbers(node.attribute(attribute).value());
}

class XmlPieceReader {
public:
    XmlPieceReader(const XmlArrays& file, const pugi::xml_node& piece, const pugi::xml_node& whole)
        : file_(file), piece_(piece), type_(piece.parent().name()) {
        if (type_ == "PolyData" || type_ == "UnstructuredGrid") {
            point_count_ = count_in(piece, "NumberOfPoints", "");
            cell_count_ = type_ == "PolyData" ? 0 : count_in(piece, "NumberOfCells");
            for (const std::string kind : poly_data_elements)
                cell_count_ += type_ == "PolyData" ? count_in(piece, "NumberOf" + kind) : 0;
            return;
        }
        const pugi::xml_node grid = piece.parent();
        extent_ = GridExtent::of(piece.attribute("Extent").empty() ? numbers_of_attribute(grid, "WholeExtent")
                                                                   : numbers_of_attribute(piece, "Extent"));
        point_count_ = extent_->point_count();
        cell_count_ = extent_->mesh(false).cell_count();
        const auto stated = [&](const char* name) {
            return numbers_of_attribute(grid.attribute(name).empty() ? whole : grid, name);
        };
        if (type_ == "ImageData")
            frame_ = ImageFrame::of(stated("Origin"), stated("Spacing"), stated("Direction"));
    }

    MeshPiece read(const FieldRequest& request, const PartMemo& memo) const {
        if (point_count_ == 0 && cell_count_ > 0)
            throw Error("this mesh is damaged: it has cells, and no points");
        if (point_count_ == 0) {
            MeshPiece empty;
            for (const char* element : {"Points", "PointData", "CellData"})
                note_uncounted(empty.geometry, element);
            return empty;
        }
        // The fields come first, since they show a wrong extent before room is made for its points.
        CellMesh values;
        add_fields(values, false, request);
        add_fields(values, true, request);
        CellMesh geometry = shared_shape(memo);
        geometry.fields = std::move(values.fields);
        geometry.unread_fields = std::move(values.unread_fields);
        geometry::add_left_out(geometry, values.left_out);
        for (const pugi::xml_node& owner : {piece_.parent(), piece_}) {
            for (const pugi::xml_node& array : owner.child("FieldData").children())
                leave_out_field_data(geometry, as_utf8(array.attribute("Name").value()));
        }
        return {std::move(geometry), extent_, frame_};
    }

private:
    /// The cells of a mesh, which outlast its points if it moves.
    struct KeptCells {
        geometry::SharedCells lists;
        static std::size_t bytes() { return 0; }  // the mesh shares them, and is counted
    };

    /// Reports data in an element whose count is 0. Some writers put a dummy there, so it is no error.
    void note_uncounted(CellMesh& geometry, const char* element) const {
        const pugi::xml_node array = piece_.child(element).child("DataArray");
        if (!array.empty() && !file_.is_empty(array))
            geometry::add_left_out(
                geometry,
                fmt::format("the numbers in `{}` are left out, since its piece counts none", element));
    }

    void add_fields(CellMesh& geometry, bool on_cells, const FieldRequest& request) const {
        const std::size_t count = on_cells ? cell_count_ : point_count_;
        for (const pugi::xml_node& group : piece_.children(on_cells ? "CellData" : "PointData")) {
            for (const pugi::xml_node& array : group.children()) {
                const std::string name = as_utf8(array.attribute("Name").value());
                if (array.type() != pugi::node_element || !request.covers(name)) continue;
                if (!number_type_named(array.attribute("type").value())) {
                    leave_out_text_array(geometry, name);
                } else if (count > 0 && (request.reads(name) || width_of(array) > max_listed_width)) {
                    add_array(geometry, field_in(array, name, on_cells));
                } else if (count > 0) {
                    list_array(geometry, name, width_of(array), on_cells);
                }
            }
        }
    }

    static std::size_t width_of(const pugi::xml_node& array) {
        const bool states_width = !trimmed(array.attribute("NumberOfComponents").value()).empty();
        return std::max<std::size_t>(states_width ? count_in(array, "NumberOfComponents") : 1, 1);
    }

    Field field_in(const pugi::xml_node& array, const std::string& name, bool on_cells) const {
        const std::size_t width = width_of(array);
        const std::uint64_t count = width * (on_cells ? cell_count_ : point_count_);
        Field field = XmlArrays::holds_floats(array)
                          ? field_from(name, file_.read<float>(array, count), width, on_cells)
                          : file_.read_precisely(array, count).as_field(name, width, on_cells);
        field = maybe_whole(std::move(field),
                            !std::string_view(array.attribute("type").value()).starts_with("Float"));
        std::vector<std::string> names;
        while (const pugi::xml_attribute one =
                   array.attribute(fmt::format("ComponentName{}", names.size()).c_str()))
            names.emplace_back(one.value());
        return geometry::with_named_components(std::move(field), names);
    }

    /// A hash of all that the piece's points, or else its cells, are made from.
    Digest key_of(bool of_points) const {
        Digest key = hash_of(type_, std::string(piece_.parent().attribute("WholeExtent").value()));
        for (const pugi::xml_attribute& count : piece_.attributes())
            key = hash_of(key, std::string(count.name()), std::string(count.value()));
        for (const pugi::xml_node& group : piece_.children()) {
            const std::string_view name = group.name();
            if (name.ends_with("Data") || of_points != (name == "Points" || name == "Coordinates")) continue;
            for (const pugi::xml_node& array : group.children()) key = hash_of(key, file_.key_of(array));
        }
        return key;
    }

    /// Most runs write the same mesh at every step.
    CellMesh shared_shape(const PartMemo& memo) const {
        const Digest cells_key = key_of(false);
        const auto make = [&] {
            CellMesh geometry{points()};
            if (type_ == "UnstructuredGrid" && cell_count_ == 0) note_uncounted(geometry, "Cells");
            for (const char* kind : poly_data_elements) {
                if (count_in(piece_, std::string("NumberOf") + kind) == 0) note_uncounted(geometry, kind);
            }
            geometry::set_shared_cells(
                geometry, memo.get("cells", cells_key, [&] { return KeptCells{cells()}; })->lists);
            return geometry;
        };
        const Digest of_frame = frame_ ? hash_items(std::span(&*frame_, 1)) : Digest();
        return memo.mesh("shape", hash_of(cells_key, key_of(true), of_frame), make);
    }

    /// The element's array of that name, or its first.
    pugi::xml_node array_in(const char* element, const char* name = nullptr) const {
        const pugi::xml_node group = piece_.child(element);
        const pugi::xml_node array =
            name != nullptr ? group.find_child_by_attribute("Name", name) : group.child("DataArray");
        if (!array.empty()) return array;
        throw Error(fmt::format("this file is damaged: `{}` has no array{}", element,
                                name != nullptr ? fmt::format(" `{}`", name) : ""));
    }

    PointSet points() const {
        if (frame_) return frame_->corners(*extent_);
        if (type_ != "RectilinearGrid") {
            const pugi::xml_node array = array_in("Points");
            const std::size_t width = count_in(array, "NumberOfComponents", "3");
            if (width != 2 && width != 3)
                throw Error(
                    fmt::format("this file is damaged: its points have {}", counted(width, "coordinate")));
            return geometry::points_in_rows(
                file_.read_precisely(array, width * point_count_).packed_doubles().view, width);
        }
        std::array<std::vector<double>, 3> axes;
        pugi::xml_node array = array_in("Coordinates");
        for (int axis = 0; axis < 3; ++axis, array = array.next_sibling("DataArray")) {
            // A grid in a plane may have nothing for its third axis.
            const bool is_absent = extent_->dimensions[axis] == 1 && file_.is_empty(array);
            const Buffer<double> along =
                is_absent ? Buffer<double>{0.0} : file_.read<double>(array, extent_->dimensions[axis]);
            axes[axis].assign(along.begin(), along.end());
        }
        return rectilinear_points(*extent_, axes);
    }

    /// The file gives each list's end offset. In the face offsets, cells that are not polyhedra have -1.
    IndexLists lists(const char* element, const char* ends, const char* items, std::size_t count) const {
        if (count == 0) return {};
        Buffer<MeshOffset> offsets = file_.read<MeshOffset>(array_in(element, ends), count, 1);
        offsets[0] = 0;
        if (any_item(offsets.size(), [&](std::size_t i) { return offsets[i] == -1; })) {
            for (std::size_t i = 1; i < offsets.size(); ++i)
                offsets[i] = offsets[i] == -1 ? offsets[i - 1] : offsets[i];
        }
        const auto last = static_cast<std::uint64_t>(std::max<MeshOffset>(offsets.back(), 0));
        return {std::move(offsets), file_.read<MeshIndex>(array_in(element, items), last)};
    }

    /// Since VTK 9.4, cells name their faces in place of listing them.
    IndexLists faces_of_polyhedra() const {
        if (!piece_.child("Cells").find_child_by_attribute("Name", "faceoffsets").empty())
            return lists("Cells", "faceoffsets", "faces", cell_count_);
        const IndexLists faces = lists("Cells", "polyhedron_offsets", "polyhedron_to_faces", cell_count_);
        std::int64_t last = -1;
        const auto greatest_in = [&](Block block) {
            return std::ranges::max(std::span(faces.items()).subspan(block.begin, block.size()));
        };
        for (const std::int64_t face : map_blocks(faces.items().size(), greatest_in))
            last = std::max(last, face);
        return face_streams(faces, lists("Cells", "face_offsets", "face_connectivity", last + 1));
    }

    geometry::SharedCells cells() const {
        if (extent_) return extent_->mesh(frame_.has_value());
        if (type_ == "PolyData") {
            geometry::CellRuns runs;
            for (std::size_t kind = 0; kind < poly_data_types.size(); ++kind) {
                const char* element = poly_data_elements.at(kind);
                runs.add(poly_data_cells(poly_data_types.at(kind),
                                         lists(element, "offsets", "connectivity",
                                               count_in(piece_, std::string("NumberOf") + element))));
            }
            return runs.finish();
        }
        if (cell_count_ == 0) return {};
        const Buffer<MeshIndex> types = file_.read<MeshIndex>(array_in("Cells", "types"), cell_count_);
        const bool has_polyhedra =
            any_item(types.size(), [&](std::size_t cell) { return types[cell] == polyhedron_cell; });
        geometry::SharedCells listed =
            listed_cells(types, lists("Cells", "offsets", "connectivity", cell_count_),
                         has_polyhedra ? faces_of_polyhedra() : IndexLists());
        if (parse_number(file_.root().attribute("version").value()).value_or(0) < 2.1)
            renumber_old_hexahedra(listed);
        return listed;
    }

    const XmlArrays& file_;
    pugi::xml_node piece_;
    std::string type_;
    std::size_t point_count_ = 0;
    std::size_t cell_count_ = 0;
    std::optional<GridExtent> extent_;
    std::optional<ImageFrame> frame_;
};

}  // namespace

MeshPiece read_xml_piece(const XmlArrays& file, const pugi::xml_node& piece, const pugi::xml_node& whole,
                         const FieldRequest& request, const PartMemo& memo) {
    return XmlPieceReader(file, piece, whole).read(request, memo);
}

}  // namespace oscar::formats
