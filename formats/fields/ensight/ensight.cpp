#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/archive.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/ensight/ensight_stream.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/grid_points.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar::formats {
namespace {

using Index = MeshIndex;

/// Limits the points allocated for uniform grids, whose stated size no stored data confirms.
constexpr std::size_t max_lattice_points = 20'000'000;

const std::map<std::string, ElementShape>& shapes() {
    static const std::map<std::string, ElementShape> all{
        {"point", {vertex_cell}},
        {"bar2", {line_cell}},
        {"bar3", {line3_cell, {0, 2, 1}}},
        {"tria3", {triangle_cell}},
        {"tria6", {triangle6_cell}},
        {"quad4", {quad_cell}},
        {"quad8", {quad8_cell}},
        {"tetra4", {tetra_cell}},
        {"tetra10", {tetra10_cell}},
        {"pyramid5", {pyramid_cell}},
        {"pyramid13", {pyramid13_cell}},
        {"hexa8", {hexahedron_cell}},
        {"hexa20", {hexahedron20_cell}},
        {"penta6", {wedge_cell, {0, 2, 1, 3, 5, 4}}},
        {"penta15", {wedge15_cell, {0, 2, 1, 3, 5, 4, 8, 7, 6, 11, 10, 9, 12, 14, 13}}},
        {"nsided", {polygon_cell}},
        {"nfaced", {polyhedron_cell}}};
    return all;
}

struct Part {
    struct Section {
        std::string type;
        std::size_t first;
        std::size_t count;
    };

    CellMesh geometry;
    std::vector<Section> sections;
    std::vector<char> is_shown;  ///< Not a ghost or blanked.
};

/// Skips the markers that start a file, and its first line of description.
void skip_preamble(EnsightStream& input) {
    for (const char* mark : {"c binary", "begin time step"}) {
        if (input.peek().starts_with(mark)) input.line();
    }
    input.line(true);
}

class GeometryReader {
public:
    explicit GeometryReader(EnsightStream input) : input_(std::move(input)) {}

    std::map<int, Part> read() {
        skip_preamble(input_);
        input_.line(true);
        const auto lists_ids = [](const std::string& line) {
            return line.ends_with("given") || line.ends_with("ignore");
        };
        keeps_node_ids_ = input_.peek().ends_with("given");
        has_node_ids_ = lists_ids(input_.line());
        has_element_ids_ = lists_ids(input_.line());
        if (input_.peek().starts_with("extents")) {
            input_.line();
            input_.floats(6);
        }
        std::map<int, Part> parts;
        do {
            if (!input_.line().starts_with("part"))
                throw input_.parse_error("`part` should stand before this");
            Part& part = parts[input_.part_number()] = {};
            part.geometry.part = input_.line(true);
            const std::string kind = input_.line();
            if (kind.starts_with("block")) {
                read_block(part, kind);
            } else {
                read_cells(part);
            }
        } while (!input_.at_end());
        return parts;
    }

private:
    std::vector<Vec3> read_positions(std::size_t count) {
        const std::vector<float> numbers = input_.floats(3 * count);
        std::vector<Vec3> positions(count);
        for (std::size_t i = 0; i < count; ++i)
            positions[i] = {numbers[i], numbers[count + i], numbers[2 * count + i]};
        return positions;
    }

    std::vector<Index> read_nodes(std::size_t count) {
        std::vector<Index> nodes = input_.integers(count);
        for (Index& node : nodes) node = std::max(node, 0) - 1;
        return nodes;
    }

    /// Reads `count` sizes, and returns them with their sum.
    std::pair<std::vector<Index>, std::size_t> read_sizes(std::size_t count) {
        std::vector<Index> sizes = input_.integers(count);
        if (std::any_of(sizes.begin(), sizes.end(), [](Index size) { return size < 0; }))
            throw input_.parse_error("a count before this is negative");
        const std::size_t sum = std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
        return {std::move(sizes), sum};
    }

    void read_polyhedra(geometry::ConnectivityBuilder& mesh, std::size_t count) {
        const auto [faces, all_faces] = read_sizes(count);
        const auto [sizes, all_nodes] = read_sizes(all_faces);
        const std::vector<Index> nodes = read_nodes(all_nodes);
        auto size = sizes.begin();
        auto node = nodes.begin();
        for (const Index face_count : faces) {
            std::vector<Index> stream{face_count};
            for (Index face = 0; face < face_count; ++face, node += *size++) {
                stream.push_back(*size);
                stream.insert(stream.end(), node, node + *size);
            }
            mesh.add_polyhedron(stream);
        }
    }

    void read_section(geometry::ConnectivityBuilder& mesh, const ElementShape& shape, std::size_t count) {
        if (shape.type == polyhedron_cell) return read_polyhedra(mesh, count);
        const auto fixed = static_cast<Index>(node_count_of(shape.type));
        const auto [sizes, total] =
            fixed > 0 ? std::pair(std::vector(count, fixed), count * fixed) : read_sizes(count);
        const std::vector<Index> nodes = read_nodes(total);
        std::size_t first = 0;
        for (const Index size : sizes) {
            mesh.add_cell(shape.type, std::span(nodes).subspan(first, size));
            for (std::size_t i = 0; i < shape.order.size(); ++i)
                mesh.corners[mesh.corners.size() - size + i] = nodes[first + shape.order[i]];
            first += size;
        }
    }

    void read_cells(Part& part) {
        const std::size_t count = input_.count();
        const std::vector<Index> ids = input_.integers(has_node_ids_ ? count : 0);
        if (keeps_node_ids_) part.geometry.ids = std::vector<std::int64_t>(ids.begin(), ids.end());
        part.geometry.set_points(read_positions(count));
        if (input_.at_end() && count > 0)
            throw input_.parse_error("this file is cut short, before its last part's elements");
        geometry::ConnectivityBuilder mesh;
        while (!input_.at_end() && !input_.peek().starts_with("part")) {
            const std::string type = input_.line();
            const auto shape = shapes().find(type.substr(type.starts_with("g_") ? 2 : 0));
            if (shape == shapes().end())
                throw input_.parse_error(fmt::format("`{:.40}` is no type of element", type));
            const std::size_t cells = input_.count();
            if (has_element_ids_) input_.integers(cells);
            part.sections.push_back({type, mesh.types.size(), cells});
            read_section(mesh, shape->second, cells);
            part.is_shown.resize(mesh.types.size(), type.starts_with("g_") ? 0 : 1);
        }
        finish(part, std::move(mesh));
    }

    void read_block(Part& part, const std::string& kind) {
        const auto has = [&](const char* word) { return kind.find(word) != std::string::npos; };
        std::vector<Index> dimensions = input_.integers(3);
        const std::vector<Index> range = input_.integers(has("range") ? 6 : 0);
        for (std::size_t axis = 0; axis < range.size() / 2; ++axis)
            dimensions[axis] = static_cast<Index>(1LL + range[2 * axis + 1] - range[2 * axis]);
        if (dimensions == std::vector{0, 0, 0}) return finish(part, {});
        if (*std::min_element(dimensions.begin(), dimensions.end()) < 1 ||
            1.0 * dimensions[0] * dimensions[1] * dimensions[2] > 2e9)
            throw input_.parse_error("the size of this block is damaged");
        geometry::ConnectivityBuilder mesh{
            {.grid = {dimensions[0], dimensions[1], dimensions[2]}, .is_lattice = has("uniform")}};
        if (has("uniform")) {
            const std::vector<float> n = input_.floats(6);
            part.geometry.set_points(geometry::lattice_corners(mesh.grid, {n[0], n[1], n[2]},
                                                               Mat3(n[3], 0, 0, 0, n[4], 0, 0, 0, n[5])));
        } else if (has("rectilinear")) {
            std::array<std::vector<double>, 3> axes;
            for (int axis = 0; axis < 3; ++axis)
                std::ranges::copy(input_.floats(dimensions[axis]), std::back_inserter(axes[axis]));
            part.geometry.set_points(geometry::grid_positions(axes));
        } else {
            part.geometry.set_points(read_positions(mesh.grid_points()));
        }
        const std::vector<Index> blanks = input_.integers(has("iblanked") ? mesh.grid_points() : 0);
        if (!blanks.empty()) part.is_shown.assign(mesh.cell_count(), 1);
        std::array<Index, 8> buffer{};
        for (std::size_t cell = 0; cell < part.is_shown.size(); ++cell) {
            for (const Index point : mesh.corners_of(cell, buffer))
                part.is_shown[cell] = blanks[point] == 0 ? 0 : part.is_shown[cell];
        }
        for (std::string list = input_.peek(); list == "ghost_flags" || list.ends_with("_ids");
             list = input_.peek()) {
            input_.line();
            const std::vector<Index> numbers =
                input_.integers(list == "node_ids" ? mesh.grid_points() : mesh.cell_count());
            if (list != "ghost_flags") continue;
            part.is_shown.resize(numbers.size(), 1);
            for (std::size_t cell = 0; cell < numbers.size(); ++cell) {
                if (numbers[cell] != 0) part.is_shown[cell] = 0;
            }
        }
        part.sections = {{"block", 0, mesh.cell_count()}};
        finish(part, std::move(mesh));
    }

    void finish(Part& part, geometry::ConnectivityBuilder mesh) const {
        try {
            geometry::set_cells(part.geometry, std::move(mesh));
        } catch (const Error& error) {
            throw input_.parse_error(error.message);
        }
    }

    EnsightStream input_;
    bool has_node_ids_ = false;
    bool keeps_node_ids_ = false;
    bool has_element_ids_ = false;
};

/// Reads one section, whose values are stored component by component.
void read_values(EnsightStream& input, const std::string& head, std::size_t width, std::span<float> values) {
    constexpr std::array<std::size_t, 6> symmetric{0, 1, 2, 3, 5, 4};  // the file has xz before yz
    const std::size_t all = values.size() / width;
    const float undefined = head.ends_with("undef") ? input.floats(1)[0] : NAN;
    const std::vector<Index> indices = input.integers(head.ends_with("partial") ? input.count() : 0);
    const std::size_t count = head.ends_with("partial") ? indices.size() : all;
    const std::vector<float> numbers = input.floats(count * width);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::size_t item =
            indices.empty() ? i % count : static_cast<std::size_t>(indices[i % count]) - 1;
        if (item >= all) throw input.parse_error("a value before this is for no node or element");
        if (numbers[i] != undefined)
            values[item * width + (width == 6 ? symmetric[i / count] : i / count)] = numbers[i];
    }
}

void read_variable(EnsightStream input, const EnsightRole& role, std::map<int, Part>& parts) {
    skip_preamble(input);
    do {
        if (!input.line().starts_with("part")) throw input.parse_error("`part` should stand before this");
        const auto found = parts.find(input.part_number());
        if (found == parts.end()) throw input.parse_error("the geometry has no such part");
        Part& part = found->second;
        const std::size_t count =
            role.on_cells ? part.geometry.cells->cell_count() : part.geometry.point_count();
        // A uniform grid's size is not otherwise checked against the size of any file.
        if (part.geometry.cells->is_lattice && count > max_lattice_points)
            input.require_remaining(role.width * count);
        std::vector<float> values(role.width * count, NAN);
        if (input.at_end() && !values.empty()) throw input.parse_error("this file is cut short");
        std::vector<Part::Section> left{{"", 0, part.geometry.point_count()}};
        if (role.on_cells) left = part.sections;
        while (!input.at_end() && !input.peek().starts_with("part")) {
            const std::string head = input.line();
            const auto section = std::find_if(left.begin(), left.end(), [&](const Part::Section& one) {
                return !role.on_cells || head.substr(0, head.find(' ')) == one.type;
            });
            if (section == left.end())
                throw input.parse_error(fmt::format("the geometry of this part has no `{:.40}`", head));
            read_values(input, head, role.width,
                        std::span(values).subspan(section->first * role.width, section->count * role.width));
            left.erase(section);
        }
        part.geometry.fields.push_back(Field::of(role.name, std::move(values), role.width, role.on_cells));
    } while (!input.at_end());
}

/// Each part keeps its own nodes, since parts may number them alike.
CellMesh joined_parts(std::vector<CellMesh> parts) {
    std::vector<std::int64_t> ids;
    std::size_t in_lattices = 0;
    for (CellMesh& part : parts) {
        ids.insert(ids.end(), part.ids.begin(), part.ids.end());
        part.ids = {};
        if (part.cells->is_lattice) in_lattices += part.point_count();
    }
    if (in_lattices > max_lattice_points)
        throw Error("even grids may have 20 million points at most, where there are several parts");
    CellMesh whole = geometry::join_meshes(parts);
    if (ids.size() == whole.point_count()) whole.ids = std::move(ids);
    return whole;
}

}  // namespace

CellMesh read_ensight(const Extent& extent, std::string_view /*bytes*/,
                      const geometry::WantedFields& wanted) {
    const bool is_binary = extent.context == "binary";
    std::map<int, Part> parts = GeometryReader({extent.companions.at(0), is_binary}).read();
    for (const Companion& source : std::span(extent.companions).subspan(1)) {
        const auto role = from_bytes<EnsightRole>(source.role);
        if (is_wanted(wanted, role.name)) read_variable({source, is_binary}, role, parts);
    }
    std::vector<CellMesh> meshes;
    meshes.reserve(parts.size());
    for (const auto& [number, part] : parts)
        meshes.push_back(geometry::only_cells(part.geometry, part.is_shown));
    return meshes.size() == 1 ? meshes[0] : joined_parts(std::move(meshes));
}

}  // namespace oscar::formats
