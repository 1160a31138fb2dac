#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/hdf/hdf5_file.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

using Index = Mesh::Index;
using Node = pugi::xml_node;

/// XDMF 2 and 3 call some attributes differently.
std::string word_of(const Node& node, const char* attribute, const char* other = "Type") {
    return lower_case(node.attribute(attribute) ? node.attribute(attribute).value()
                                                : node.attribute(other).value());
}

std::vector<double> numbers_in(std::string_view text) {
    std::vector<double> numbers;
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
        const std::optional<double> number = parse_number(word);
        if (!number) throw not_a_number(word);
        numbers.push_back(*number);
    }
    return numbers;
}

struct Shape {
    const char* name;
    int code;  ///< In a mixed topology.
    CellType type;
};

constexpr std::array<Shape, 19> shapes{{{"polyvertex", 1, vertices_cell},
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
                                        {"hexahedron_20", 48, hexahedron20_cell},
                                        {"hexahedron_27", 50, hexahedron27_cell}}};

/// `tet_10` is `tetrahedron_10`.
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

void add_mixed_cells(Mesh& mesh, std::span<const Index> rest) {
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
            const std::size_t fixed = corner_count_of(shape->type);
            mesh.add_cell(shape->type, take(fixed > 0 ? fixed : take(1)[0]));
            continue;
        }
        const std::span<const Index> start = rest;
        for (Index faces = take(1)[0]; faces > 0; --faces) take(take(1)[0]);
        mesh.add_polyhedron(start.first(start.size() - rest.size()));
    }
}

class GridReader {
public:
    explicit GridReader(const std::string& path) : path_(path) {}

    Geometry read(const Node& grid, const WantedFields& wanted) const {
        Geometry geometry;
        geometry.part = grid.attribute("Name").value();
        const Node topology = grid.child("Topology");
        const std::string type = word_of(topology, "TopologyType");
        Mesh mesh = type.ends_with("mesh") ? grid_of(topology) : cells_of(topology, type);
        geometry.set_points(positions_of(grid.child("Geometry"), mesh));
        const std::size_t points = mesh.is_lattice ? mesh.grid_points() : geometry.points->size();
        for (const Node& field : grid.children("Attribute")) {
            const std::string name = field.attribute("Name").value();
            const std::string centre = word_of(field, "Center", "Center");
            const bool on_cells = centre == "cell";
            if (!on_cells && centre != "node" && !centre.empty())
                geometry.left_out =
                    fmt::format("`{}` is neither on nodes nor on cells, so it is left out", name);
            if ((!on_cells && centre != "node" && !centre.empty()) || !is_wanted(wanted, name) ||
                geometry.find_field(name, on_cells) != nullptr)
                continue;
            std::vector<float> values = numbers<float>(field.child("DataItem"));
            const std::size_t width = std::max<std::size_t>(
                values.size() / std::max<std::size_t>(on_cells ? mesh.cell_count() : points, 1), 1);
            // XDMF has xx xy xz yy yz zz.
            for (std::size_t at = 0;
                 width == 6 && word_of(field, "AttributeType") == "tensor6" && at + 6 <= values.size();
                 at += 6) {
                const std::array own{values[at],     values[at + 3], values[at + 5],
                                     values[at + 1], values[at + 4], values[at + 2]};
                std::copy(own.begin(), own.end(), &values[at]);
            }
            geometry.fields.push_back(Field::of(name, std::move(values), width, on_cells));
        }
        set_mesh(geometry, std::move(mesh));
        return geometry;
    }

private:
    static double size_of(const Node& item) {
        double size = 1;
        for (const double side : numbers_in(item.attribute("Dimensions").value())) size *= side;
        return size;
    }

    template <class T>
    std::vector<T> binary_numbers(const Node& item, const std::string& path) const {
        const std::string type = word_of(item, "NumberType", "DataType");
        const std::uint64_t size = type.ends_with("char") ? 1 : item.attribute("Precision").as_uint(4);
        const std::uint64_t offset = item.attribute("Seek").as_ullong();
        const std::string bytes =
            DataFile(path, false)
                .read(offset, static_cast<std::uint64_t>(std::clamp(size_of(item), 0.0, 1e12)) * size);
        BinaryReader reader(bytes, word_of(item, "Endian") == "big", path, offset);
        std::vector<T> values;
        while (static_cast<double>(values.size()) < size_of(item)) {
            if (type.empty() || type == "float") {
                values.push_back(static_cast<T>(size == 8 ? reader.take<double>() : reader.take<float>()));
            } else {
                const auto whole = static_cast<std::int64_t>(
                    std::min<long double>(reader.take_whole(size, type[0] != 'u'), INT64_MAX));
                values.push_back(static_cast<T>(whole));
            }
        }
        return values;
    }

    /// Its first item has a start, a stride and a count for each axis of its second.
    template <class T>
    std::vector<T> slab_of(const Node& item) const {
        const Node source = item.child("DataItem").next_sibling("DataItem");
        const std::vector<Index> cut = numbers<Index>(item.child("DataItem"));
        const std::vector<double> sides = numbers_in(source.attribute("Dimensions").value());
        const std::vector<T> all = numbers<T>(source);
        const std::size_t rank = sides.size();
        if (cut.size() != 3 * rank || size_of(source) != static_cast<double>(all.size()))
            throw Error("a hyperslab does not fit its array");
        std::vector<std::size_t> places{0};
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (cut[axis] < 0 || cut[rank + axis] < 1 ||
                cut[axis] + (cut[2 * rank + axis] - 1.0) * cut[rank + axis] >= sides[axis])
                throw Error("a hyperslab does not fit its array");
            std::vector<std::size_t> finer;
            for (const std::size_t place : places) {
                for (Index i = 0; i < cut[2 * rank + axis]; ++i)
                    finer.push_back(place * static_cast<std::size_t>(sides[axis]) + cut[axis] +
                                    static_cast<std::size_t>(i) * cut[rank + axis]);
            }
            places = std::move(finer);
        }
        std::vector<T> values(places.size());
        std::transform(places.begin(), places.end(), values.begin(),
                       [&](std::size_t place) { return all[place]; });
        return values;
    }

    template <class T>
    std::vector<T> numbers(const Node& item) const {
        const std::string kind = word_of(item, "ItemType");
        if (!item) throw Error("a grid of this step lacks a `DataItem`");
        if (kind == "hyperslab") return slab_of<T>(item);
        if (!kind.empty() && kind != "uniform")
            throw Error(fmt::format("a `DataItem` of the type `{:.40}` is not read", kind));
        const std::string format = word_of(item, "Format", "Format");
        const std::string text(trimmed(item.text().get()));
        const std::size_t colon = text.rfind(':');
        if (format == "hdf")
            return Hdf5File(path_beside(path_, text.substr(0, colon))).read<T>(text.substr(colon + 1));
        if (format == "binary") return binary_numbers<T>(item, path_beside(path_, text));
        std::vector<double> found = numbers_in(text);
        for (double& number : found)
            number = std::is_integral_v<T> && !(std::abs(number) < 0x1p31) ? -1 : number;
        return {found.begin(), found.end()};
    }

    static Mesh grid_of(const Node& topology) {
        std::vector<double> sides =
            numbers_in(topology.attribute("Dimensions") ? topology.attribute("Dimensions").value()
                                                        : topology.attribute("NumberOfElements").value());
        std::reverse(sides.begin(), sides.end());
        sides.resize(3, 1);
        Mesh mesh;
        std::transform(sides.begin(), sides.end(), mesh.grid.begin(),
                       [](double side) { return static_cast<Index>(side >= 1 && side < 2e9 ? side : 1); });
        return mesh;
    }

    Mesh cells_of(const Node& topology, const std::string& type) const {
        Mesh mesh;
        std::vector<Index> corners = topology.child("DataItem") || type != "polyvertex"
                                         ? numbers<Index>(topology.child("DataItem"))
                                         : std::vector<Index>();
        if (type == "mixed") {
            add_mixed_cells(mesh, corners);
            return mesh;
        }
        for (Index& corner : corners) corner -= topology.attribute("BaseOffset").as_int();
        const Shape& shape = shape_named(type);
        const std::size_t fixed = corner_count_of(shape.type);
        const std::size_t each = fixed > 0 ? fixed
                                           : std::max(topology.attribute("NodesPerElement").as_uint(),
                                                      shape.type == lines_cell ? 2U : 1U);
        if (corners.size() % each != 0) throw Error("this topology ends inside a cell");
        for (std::size_t at = 0; at < corners.size(); at += each)
            mesh.add_cell(shape.type, std::span(corners).subspan(at, each));
        return mesh;
    }

    std::vector<Vec3> positions_of(const Node& geometry, Mesh& mesh) const {
        const std::string type = word_of(geometry, "GeometryType");
        std::vector<std::vector<double>> items;
        for (const Node& item : geometry.children("DataItem")) items.push_back(numbers<double>(item));
        if (items.size() == 1 && (type.empty() || type == "xyz" || type == "xy"))
            return positions_from(items[0], type == "xy" ? 2 : 3);
        if (type.starts_with("origin") && items.size() == 2 && mesh.is_grid()) {
            // Like the sides, these go from z to x.
            for (std::vector<double>& item : items) {
                std::reverse(item.begin(), item.end());
                item.resize(3);
            }
            mesh.is_lattice = true;
            return lattice_corners(mesh.grid, {items[0][0], items[0][1], items[0][2]},
                                   Mat3(items[1][0], 0, 0, 0, items[1][1], 0, 0, 0, items[1][2]));
        }
        if (type.starts_with("vx") && items.size() > 1)
            return grid_positions({items[0], items[1], items.size() > 2 ? items[2] : std::vector{0.0}});
        if (!type.starts_with("x_y") || items.size() < 2 || items[1].size() != items[0].size() ||
            items.back().size() != items[0].size())
            throw Error(fmt::format("a geometry of the type `{:.40}` with these items is not read", type));
        std::vector<Vec3> positions(items[0].size());
        for (std::size_t i = 0; i < positions.size(); ++i)
            positions[i] = {items[0][i], items[1][i], items.size() > 2 ? items.back()[i] : 0};
        return positions;
    }

    const std::string& path_;
};

}  // namespace

Geometry read_xdmf(const Extent& extent, const std::string& /*bytes*/, const WantedFields& wanted) {
    pugi::xml_document grid;
    grid.load_string(extent.context.c_str());
    return GridReader(extent.path).read(grid.first_child(), wanted);
}
OSCAR_LATE_EXPORT(read_xdmf);

}  // namespace oscar
