#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/stored_numbers.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/fields/hdf/xdmf_items.hpp"
#include "formats/fields/vtk/file_arrays.hpp"
#include "formats/fields/vtk/grid_pieces.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "geometry/meshes/left_out.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/field_kinds.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

using Index = MeshIndex;
using Node = pugi::xml_node;

struct Shape {
    const char* name;
    int code;  ///< The type's number in a mixed topology.
    CellType type;
};

constexpr std::array<Shape, 20> shapes{{{"polyvertex", 1, vertices_cell},
                                        {"polyline", 2, lines_cell},
                                        {"polygon", 3, polygon_cell},
                                        {"triangle", 4, triangle_cell},
                                        {"quadrilateral", 5, quad_cell},
                                        {"tetrahedron", 6, tetra_cell},
                                        {"pyramid", 7, pyramid_cell},
                                        {"wedge", 8, wedge_cell},
                                        {"hexahedron", 9, hexahedron_cell},
                                        {"polyhedron", 16, polyhedron_cell},
                                        {"edge_3", 34, line3_cell},
                                        {"quadrilateral_9", 35, quad9_cell},
                                        {"triangle_6", 36, triangle6_cell},
                                        {"quadrilateral_8", 37, quad8_cell},
                                        {"tetrahedron_10", 38, tetra10_cell},
                                        {"pyramid_13", 39, pyramid13_cell},
                                        {"wedge_15", 40, wedge15_cell},
                                        {"wedge_18", 41, wedge18_cell},
                                        {"hexahedron_20", 48, hexahedron20_cell},
                                        {"hexahedron_27", 50, hexahedron27_cell}}};

/// Accepts abbreviations: `tet_10` is `tetrahedron_10`.
const Shape& shape_named(const std::string& name) {
    const auto ending = [](std::string_view text) {
        return text.substr(std::min(text.find('_'), text.size()));
    };
    const auto* found = std::find_if(shapes.begin(), shapes.end(), [&](const Shape& shape) {
        return !name.empty() && ending(shape.name) == ending(name) &&
               std::string_view(shape.name).starts_with(name.substr(0, name.find('_')));
    });
    if (found == shapes.end()) throw Error(fmt::format("a topology of the type `{:.40}` is not read", name));
    return *found;
}

geometry::SharedCells mixed_cells(std::span<const Index> rest) {
    geometry::ConnectivityBuilder mesh;
    mesh.corners.reserve(rest.size());
    const auto take = [&](std::size_t count) {
        if (count > rest.size()) throw Error("this mixed topology ends inside a cell");
        return std::exchange(rest, rest.subspan(count)).first(count);
    };
    while (!rest.empty()) {
        const Index code = take(1)[0];
        const auto* shape =
            std::find_if(shapes.begin(), shapes.end(), [&](const Shape& one) { return one.code == code; });
        if (shape == shapes.end()) throw Error(fmt::format("cells of XDMF's type {} are not read", code));
        if (shape->type != polyhedron_cell) {
            const std::size_t fixed = node_count_of(shape->type);
            mesh.add_cell(shape->type, take(fixed > 0 ? fixed : take(1)[0]));
            continue;
        }
        const std::span<const Index> start = rest;
        for (Index faces = take(1)[0]; faces > 0; --faces) take(take(1)[0]);
        mesh.add_polyhedron(start.first(start.size() - rest.size()));
    }
    return std::move(mesh).shared();
}

class GridReader {
public:
    GridReader(const Extent& extent, const Node& grid)
        : extent_(extent), items_(extent.path), grid_(grid), topology_(grid.child("Topology")) {}

    CellMesh read(const FieldRequest& request, const PartMemo& memo) const {
        const std::string name = as_utf8(grid_.attribute("Name").value());
        if (topology_.empty()) throw Error(fmt::format("the grid `{:.60}` has no `Topology`", name));
        CellMesh geometry = memo.mesh("shape", hash_of(key_of(topology_), key_of(grid_.child("Geometry"))),
                                      [&] { return shape(); });
        geometry.part = name;
        for (const Node& attribute : grid_.children("Attribute")) add_field(geometry, attribute, request);
        for (const Node& set : grid_.children("Set"))
            geometry::add_left_out(geometry, fmt::format("the set `{:.60}` is left out",
                                                         as_utf8(set.attribute("Name").value())));
        return geometry;
    }

private:
    /// A hash of an element, and of the files that it refers to.
    Digest key_of(const Node& element) const {
        std::ostringstream text;
        element.print(text, "", pugi::format_raw);
        Digest key = hash_in_blocks(text.view());
        for (const pugi::xpath_node& item : element.select_nodes(".//DataItem")) {
            const std::string path = items_.file_of(item.node());
            const auto file = std::ranges::find(extent_.companions, path, &Companion::path);
            key = hash_of(key, path, file != extent_.companions.end() ? file->hash : Digest());
        }
        return key;
    }

    CellMesh shape() const {
        const std::string type = xdmf_word(topology_, "TopologyType");
        const std::optional<GridExtent> extent =
            type.ends_with("mesh") ? std::optional(grid_extent()) : std::nullopt;
        const std::string layout = xdmf_word(grid_.child("Geometry"), "GeometryType");
        CellMesh geometry{points(layout, extent)};
        geometry::set_shared_cells(geometry, extent ? extent->mesh(layout.starts_with("origin"))
                                                    : cells(type, geometry.points.size()));
        return geometry;
    }

    void add_field(CellMesh& geometry, const Node& attribute, const FieldRequest& request) const {
        const std::string name = as_utf8(attribute.attribute("Name").value());
        const std::string centre = xdmf_word(attribute, "Center", "Center");
        const bool on_cells = centre == "cell";
        if (!on_cells && centre != "node" && !centre.empty())
            return geometry::add_left_out(
                geometry, fmt::format("`{:.60}` is neither on nodes nor on cells, so it is left out", name));
        const Node item = attribute.child("DataItem");
        if (xdmf_word(attribute, "ItemType", "ItemType") == "finiteelementfunction" ||
            !XdmfItems::can_read(item))
            return geometry::add_left_out(
                geometry, fmt::format("`{:.60}` is given as a function, so it is left out", name));
        const std::size_t count = on_cells ? geometry.cells->cell_count() : geometry.point_count();
        if (!request.covers(name) || count == 0) return;
        const double stated =
            request.reads(name) ? 0 : items_.count_of(item).value_or(0) / static_cast<double>(count);
        if (stated >= 1 && stated <= max_listed_width && stated == std::floor(stated))
            return list_array(geometry, name, static_cast<std::size_t>(stated), on_cells);
        const auto field_of_values = [&](auto values) {
            const std::size_t width = values.size() / count;
            if (width == 0 || values.size() % count != 0)
                throw Error(fmt::format("this file is damaged: `{:.60}` has {} values for {} {}", name,
                                        values.size(), count, on_cells ? "cells" : "points"));
            return field_from(name, std::move(values), width, on_cells);
        };
        Field field = items_.holds_floats(item) ? field_of_values(items_.read<float>(item))
                                                : field_of_values(items_.read<double>(item));
        // XDMF has xx xy xz yy yz zz.
        if (field.width() == 6 && xdmf_word(attribute, "AttributeType") == "tensor6")
            field = rearranged(field, {0, 3, 5, 1, 4, 2});
        add_array(geometry, maybe_whole(std::move(field), items_.holds_integers(item)));
    }

    std::vector<double> stated_size() const {
        return text_numbers(
            topology_.attribute(topology_.attribute("Dimensions").empty() ? "NumberOfElements" : "Dimensions")
                .value());
    }

    /// XDMF lists the dimensions from z to x.
    GridExtent grid_extent() const {
        std::vector<double> dimensions = stated_size();
        if (dimensions.empty() || dimensions.size() > 3 || !(std::ranges::min(dimensions) >= 1))
            throw Error("this grid is damaged: its `Dimensions` are not one to three counts");
        std::reverse(dimensions.begin(), dimensions.end());
        dimensions.resize(3, 1);
        return GridExtent::of({0, dimensions[0] - 1, 0, dimensions[1] - 1, 0, dimensions[2] - 1});
    }

    /// With no `DataItem`, the cells take the points in order.
    Buffer<Index> connectivity(std::size_t points) const {
        if (topology_.child("DataItem").empty()) {
            Buffer<Index> all(points);
            std::iota(all.begin(), all.end(), 0);
            return all;
        }
        Buffer<Index> corners = items_.read<Index>(topology_.child("DataItem"));
        const auto base =
            static_cast<Index>(parse_count(topology_.attribute("BaseOffset").as_string("0"), "BaseOffset"));
        for_each_item(base > 0 ? corners.size() : 0,
                      [&](std::size_t i) { corners[i] = corners[i] >= base ? corners[i] - base : -1; });
        return corners;
    }

    geometry::SharedCells cells(const std::string& type, std::size_t points) const {
        if (type == "mixed") return mixed_cells(items_.read<Index>(topology_.child("DataItem")));
        const Shape& shape = shape_named(type);
        if (!std::ranges::is_sorted(text_numbers(topology_.attribute("Order").value())))
            throw Error("a topology with an `Order` of its own is not read");
        Buffer<Index> corners = connectivity(points);
        const std::size_t stated =
            text_numbers(topology_.attribute("NumberOfElements").value()).size() == 1
                ? parse_count(topology_.attribute("NumberOfElements").value(), "NumberOfElements")
                : 0;
        std::size_t nodes_per_cell = node_count_of(shape.type);
        if (nodes_per_cell == 0)
            nodes_per_cell =
                parse_count(topology_.attribute("NodesPerElement").as_string("0"), "NodesPerElement");
        if (nodes_per_cell == 0 && stated > 0) nodes_per_cell = corners.size() / stated;
        nodes_per_cell = std::max<std::size_t>(nodes_per_cell,
                                               shape.type == polygon_cell ? 3 : dimension_of(shape.type) + 1);
        if (corners.size() % nodes_per_cell != 0) throw Error("this topology ends inside a cell");
        if (stated > corners.size() / nodes_per_cell)
            throw Error(fmt::format("this topology should have {}, but lists {}", counted(stated, "cell"),
                                    corners.size() / nodes_per_cell));
        Buffer<MeshOffset> offsets(corners.size() / nodes_per_cell + 1);
        for_each_item(offsets.size(),
                      [&](std::size_t i) { offsets[i] = static_cast<MeshOffset>(i * nodes_per_cell); });
        return cells_of_type(shape.type, {std::move(offsets), std::move(corners)});
    }

    PointSet points(const std::string& layout, const std::optional<GridExtent>& extent) const {
        const Node geometry = grid_.child("Geometry");
        std::vector<StoredComponent> items;
        for (const Node& item : geometry.children("DataItem"))
            items.push_back({StoredArray::of(items_.read<double>(item))});
        const auto along = [&](std::size_t item) {
            std::vector<double> numbers(item < items.size() ? items[item].numbers.count : 1);
            if (item < items.size()) items[item].numbers.copy(0, std::span(numbers));
            return numbers;
        };
        if (items.size() == 1 && (layout.empty() || layout == "xyz" || layout == "xy")) {
            // The array's own shape overrides the stated layout.
            const std::vector<double> dimensions = XdmfItems::dimensions_of(geometry.child("DataItem"));
            const bool has_rows = dimensions.size() > 1 && (dimensions.back() == 2 || dimensions.back() == 3);
            const std::size_t width = (has_rows ? dimensions.back() == 2 : layout == "xy") ? 2 : 3;
            if (items[0].numbers.count % width != 0) throw Error("this geometry ends inside a point");
            return geometry::points_in_rows(items[0].numbers.bytes.view, width);
        }
        if (layout.starts_with("origin") && items.size() == 2 && extent) {
            // Like the dimensions, the origin and spacing go from z to x.
            std::array frame{along(0), along(1)};
            for (std::vector<double>& item : frame) std::ranges::reverse(item);
            return ImageFrame::of(frame[0], frame[1], {}).corners(*extent);
        }
        if (layout.starts_with("vx") && items.size() > 1 && extent)
            return rectilinear_points(*extent, {along(0), along(1), along(2)});
        if (!layout.starts_with("x_y") || items.size() < 2 ||
            items[1].numbers.count != items[0].numbers.count ||
            items.back().numbers.count != items[0].numbers.count)
            throw Error(fmt::format("a geometry of the type `{:.40}` with these items is not read", layout));
        return points_of_components(
            {items[0], items[1], items.size() > 2 ? items.back() : StoredComponent()});
    }

    const Extent& extent_;
    XdmfItems items_;
    Node grid_;
    Node topology_;
};

/// Grids with the same points and cells are one, with the fields of all: FEniCS writes each function with a
/// copy of the mesh. Of two fields of one name the later wins, as after a restart.
void add_grid(std::vector<CellMesh>& grids, std::multimap<const Connectivity*, std::size_t>& by_mesh,
              CellMesh grid) {
    for (auto [at, end] = by_mesh.equal_range(grid.cells.get()); at != end; ++at) {
        CellMesh& same_mesh = grids[at->second];
        if (same_mesh.origin != grid.origin || !same_items(same_mesh.points, grid.points)) continue;
        for (Field& field : grid.fields) {
            std::erase_if(same_mesh.fields, [&](const Field& old) {
                return old.info.name == field.info.name && old.info.on_cells == field.info.on_cells;
            });
            same_mesh.fields.push_back(std::move(field));
        }
        for (FieldInfo& unread : grid.unread_fields) geometry::add_unread_field(same_mesh, std::move(unread));
        return geometry::add_left_out(same_mesh, grid.left_out);
    }
    by_mesh.emplace(grid.cells.get(), grids.size());
    grids.push_back(std::move(grid));
}

}  // namespace

CellMesh read_xdmf(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    pugi::xml_document step;
    step.load_string(extent.context.c_str());
    std::vector<CellMesh> grids;
    std::multimap<const Connectivity*, std::size_t> by_mesh;
    const FieldRequest request = request_for_arrays(extent, wanted);
    const PartMemo memo(extent);
    std::size_t index = 0;
    for (const Node& grid : step.children("Grid"))
        add_grid(grids, by_mesh, GridReader(extent, grid).read(request, memo.of_piece(index++)));
    for (std::size_t i = 0; i < grids.size(); ++i)
        grids[i] = prepare_for_display(std::move(grids[i]), memo.of_piece(i));
    return grids.size() == 1 ? grids[0] : memo.joined(grids);
}
OSCAR_LATE_EXPORT(read_xdmf);

std::vector<double> numbers_in_xdmf(const std::string& path, const std::string& item) {
    pugi::xml_document parsed;
    parsed.load_string(item.c_str());
    const Buffer<double> numbers = XdmfItems(path).read<double>(parsed.first_child());
    return {numbers.begin(), numbers.end()};
}
OSCAR_LATE_EXPORT(numbers_in_xdmf);

}  // namespace oscar::formats
