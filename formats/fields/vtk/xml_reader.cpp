#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>

#include "base/archive.hpp"
#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/vtk/cell_lists.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "formats/fields/vtk/xml_arrays.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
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
    return text_numbers<double>(node.attribute(attribute).value());
}

class XmlPieceReader {
public:
    /// `whole` is the grid of a parallel file that lists this one, if there is any.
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

    MeshPiece read(const geometry::WantedFields& wanted) const {
        // Most runs write the same mesh at every step.
        static Cache meshes({1, 96, 8 << 20});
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
        add_fields(values, false, wanted);
        add_fields(values, true, wanted);
        CellMesh geometry =
            frame_ ? shape() : meshes.get(shape_key(), [&] { return Geometry(shape()); })->as<CellMesh>();
        geometry.fields = std::move(values.fields);
        geometry::add_left_out(geometry, values.left_out);
        for (const pugi::xml_node& owner : {piece_.parent(), piece_}) {
            for (const pugi::xml_node& array : owner.child("FieldData").children())
                leave_out_field_data(geometry, as_utf8(array.attribute("Name").value()));
        }
        return {std::move(geometry), extent_, frame_};
    }

private:
    using Index = MeshIndex;

    /// Reports data in an element whose count is 0. Some writers put a dummy there, so it is no error.
    void note_uncounted(CellMesh& geometry, const char* element) const {
        const pugi::xml_node array = piece_.child(element).child("DataArray");
        if (!array.empty() && !file_.is_empty(array))
            geometry::add_left_out(
                geometry,
                fmt::format("the numbers in `{}` are left out, since its piece counts none", element));
    }

    void add_fields(CellMesh& geometry, bool on_cells, const geometry::WantedFields& wanted) const {
        const std::size_t count = on_cells ? cell_count_ : point_count_;
        for (const pugi::xml_node& group : piece_.children(on_cells ? "CellData" : "PointData")) {
            for (const pugi::xml_node& array : group.children()) {
                const std::string name = as_utf8(array.attribute("Name").value());
                if (array.type() != pugi::node_element || !is_array_wanted(wanted, name)) continue;
                if (!number_type_named(array.attribute("type").value())) {
                    leave_out_text_array(geometry, name);
                } else if (count > 0) {
                    add_array(geometry, field_in(array, name, on_cells));
                }
            }
        }
    }

    Field field_in(const pugi::xml_node& array, const std::string& name, bool on_cells) const {
        const bool states_width = !trimmed(array.attribute("NumberOfComponents").value()).empty();
        const std::size_t width =
            std::max<std::size_t>(states_width ? count_in(array, "NumberOfComponents") : 1, 1);
        const std::uint64_t count = width * (on_cells ? cell_count_ : point_count_);
        Field field = XmlArrays::holds_floats(array)
                          ? field_from(name, file_.read<float>(array, count), width, on_cells)
                          : field_from(name, file_.read<double>(array, count), width, on_cells);
        field = maybe_whole(std::move(field),
                            !std::string_view(array.attribute("type").value()).starts_with("Float"));
        std::vector<std::string> names;
        while (const pugi::xml_attribute one =
                   array.attribute(fmt::format("ComponentName{}", names.size()).c_str()))
            names.emplace_back(one.value());
        return geometry::with_named_components(std::move(field), names);
    }

    Digest shape_key() const {
        Digest key = hash_of(type_, std::string(piece_.parent().attribute("WholeExtent").value()));
        for (const pugi::xml_attribute& count : piece_.attributes())
            key = hash_of(key, std::string(count.name()), std::string(count.value()));
        for (const pugi::xml_node& group : piece_.children()) {
            if (std::string_view(group.name()).ends_with("Data")) continue;
            for (const pugi::xml_node& array : group.children()) key = hash_of(key, file_.key_of(array));
        }
        return key;
    }

    CellMesh shape() const {
        CellMesh geometry;
        geometry.set_points(positions());
        if (type_ == "UnstructuredGrid" && cell_count_ == 0) note_uncounted(geometry, "Cells");
        for (const char* kind : poly_data_elements) {
            if (count_in(piece_, std::string("NumberOf") + kind) == 0) note_uncounted(geometry, kind);
        }
        geometry::set_cells(geometry, extent_ ? extent_->mesh(frame_.has_value()) : cells());
        return geometry;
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

    std::vector<Vec3> positions() const {
        if (frame_) return frame_->corners(*extent_);
        if (type_ != "RectilinearGrid") {
            const pugi::xml_node array = array_in("Points");
            const std::size_t width = count_in(array, "NumberOfComponents", "3");
            if (width != 2 && width != 3)
                throw Error(
                    fmt::format("this file is damaged: its points have {}", counted(width, "coordinate")));
            return geometry::positions_from(file_.read<double>(array, width * point_count_), width);
        }
        std::array<std::vector<double>, 3> axes;
        pugi::xml_node array = array_in("Coordinates");
        for (int axis = 0; axis < 3; ++axis, array = array.next_sibling("DataArray")) {
            // A grid in a plane may have nothing for its third axis.
            const bool is_absent = extent_->dimensions[axis] == 1 && file_.is_empty(array);
            axes[axis] = is_absent ? std::vector{0.0} : file_.read<double>(array, extent_->dimensions[axis]);
        }
        return rectilinear_positions(*extent_, axes);
    }

    /// The file gives each list's end offset. In the face offsets, cells that are not polyhedra have -1.
    IndexLists lists(const char* element, const char* ends, const char* items, std::size_t count) const {
        if (count == 0) return {};
        std::vector<Index> offsets = file_.read<Index>(array_in(element, ends), count);
        offsets.insert(offsets.begin(), 0);
        for (std::size_t i = 1; i < offsets.size(); ++i)
            offsets[i] = offsets[i] == -1 ? offsets[i - 1] : offsets[i];
        const auto last = static_cast<std::uint64_t>(std::max(offsets.back(), 0));
        return {std::move(offsets), file_.read<Index>(array_in(element, items), last)};
    }

    /// Since VTK 9.4, cells name their faces in place of listing them.
    IndexLists faces_of_polyhedra() const {
        if (!piece_.child("Cells").find_child_by_attribute("Name", "faceoffsets").empty())
            return lists("Cells", "faceoffsets", "faces", cell_count_);
        const IndexLists faces = lists("Cells", "polyhedron_offsets", "polyhedron_to_faces", cell_count_);
        std::int64_t last = -1;
        for (std::int64_t cell = 0; cell < std::ssize(faces); ++cell) {
            for (const Index face : faces.at(cell)) last = std::max<std::int64_t>(last, face);
        }
        return face_streams(faces, lists("Cells", "face_offsets", "face_connectivity", last + 1));
    }

    geometry::ConnectivityBuilder cells() const {
        geometry::ConnectivityBuilder mesh;
        if (type_ == "PolyData") {
            for (std::size_t kind = 0; kind < poly_data_types.size(); ++kind) {
                const char* element = poly_data_elements.at(kind);
                add_poly_data_cells(mesh, poly_data_types.at(kind),
                                    lists(element, "offsets", "connectivity",
                                          count_in(piece_, std::string("NumberOf") + element)));
            }
        } else if (cell_count_ > 0) {
            const std::vector<Index> types = file_.read<Index>(array_in("Cells", "types"), cell_count_);
            add_listed_cells(
                mesh, types, lists("Cells", "offsets", "connectivity", cell_count_),
                std::ranges::count(types, polyhedron_cell) > 0 ? faces_of_polyhedra() : IndexLists());
            if (parse_number(file_.root().attribute("version").value()).value_or(0) < 2.1)
                renumber_old_hexahedra(mesh);
        }
        return mesh;
    }

    const XmlArrays& file_;
    pugi::xml_node piece_;
    std::string type_;
    std::size_t point_count_ = 0;
    std::size_t cell_count_ = 0;
    std::optional<GridExtent> extent_;
    std::optional<ImageFrame> frame_;
};

std::optional<double> time_in(const XmlArrays& file) {
    for (const char* name : time_array_names) {
        const pugi::xml_node array =
            file.root().select_node(fmt::format(".//FieldData/*[@Name='{}']", name).c_str()).node();
        const std::size_t count = array.empty() ? 0 : count_in(array, "NumberOfTuples", "1");
        if (count == 0) continue;
        return XmlArrays::holds_floats(array) ? shortest_decimal(file.read<float>(array, count)[0])
                                              : file.read<double>(array, count)[0];
    }
    return std::nullopt;
}

std::vector<MeshPiece> pieces_in(const std::string& path, std::string_view bytes,
                                 const geometry::WantedFields& wanted, const pugi::xml_node& whole = {}) {
    if (bytes.rfind("</VTKFile>") == std::string::npos)
        throw Error(
            fmt::format("this file is cut short: it ends at byte {}, before `</VTKFile>`", bytes.size()))
            .in_file(path);
    const XmlArrays file(path, bytes);
    const std::string type = file.root().attribute("type").value();
    constexpr std::array known{"PolyData", "UnstructuredGrid", "StructuredGrid", "RectilinearGrid",
                               "ImageData"};
    if (std::ranges::count(known, type) == 0)
        throw Error(type.empty() ? "this is not a VTK file"
                                 : fmt::format("VTK files of the type {:.40} are not read", as_utf8(type)))
            .in_file(path);
    const pugi::xml_node grid = file.root().child(type.c_str());
    if (grid.empty()) throw Error(fmt::format("this file is damaged: it has no `{}`", type)).in_file(path);
    std::vector<MeshPiece> pieces;
    try {
        time_in(file);  // the scan has left any damage there to be reported here
        for (const pugi::xml_node& piece : grid.children("Piece"))
            pieces.push_back(XmlPieceReader(file, piece, whole).read(wanted));
    } catch (Error& error) {
        throw std::move(error).in_file(path);
    }
    return pieces;
}

/// Reads the pieces that a .pvti, .pvtr or .pvts file lists.
std::vector<MeshPiece> listed_pieces(const Extent& extent, std::string_view bytes,
                                     const geometry::WantedFields& wanted) {
    const XmlArrays list(extent.path, bytes);
    const pugi::xml_node whole = list.root().child(list.root().attribute("type").value());
    std::vector<MeshPiece> pieces;
    for (const Companion& source : extent.companions) {
        std::vector<MeshPiece> own =
            pieces_in(source.path, DataFile(source.path, true).read_all(), wanted, whole);
        // A piece that counts its points from its own corner is put where the list says.
        if (own.size() == 1 && own[0].extent && !source.role.empty()) {
            const GridExtent listed = GridExtent::of(text_numbers<double>(source.role));
            if (listed.dimensions == own[0].extent->dimensions) own[0].extent = listed;
        }
        std::ranges::move(own, std::back_inserter(pieces));
    }
    return pieces;
}

}  // namespace

CellMesh read_vtk_xml(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    CellMesh geometry = assemble_pieces(extent.companions.empty() ? pieces_in(extent.path, bytes, wanted)
                                                                  : listed_pieces(extent, bytes, wanted));
    geometry.part = extent.context;
    return geometry;
}
OSCAR_LATE_EXPORT(read_vtk_xml);

std::optional<double> time_in_vtk_xml(std::string_view bytes) {
    return time_in(XmlArrays("", bytes, true));
}
OSCAR_LATE_EXPORT(time_in_vtk_xml);

}  // namespace oscar::formats
