#include "formats/fields/ensight/ensight_geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "geometry/meshes/grid_points.hpp"

namespace oscar::formats {
namespace {

const std::map<std::string, ElementShape>& ensight_shapes() {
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

/// Makes them count from 0.
void copy_ensight_nodes(const StoredArray& numbers, std::size_t first, std::span<MeshIndex> nodes) {
    numbers.copy(first, nodes);
    for (MeshIndex& node : nodes) node = std::max(node, 0) - 1;
    release_mapped(numbers.slice(first, nodes.size()).bytes.view);
}

class EnsightGeometryReader {
public:
    explicit EnsightGeometryReader(EnsightStream input) : input_(std::move(input)) {}

    std::map<int, EnsightPart> read() {
        input_.skip_preamble();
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
        std::map<int, EnsightPart> parts;
        do {
            if (!input_.line().starts_with("part"))
                throw input_.parse_error("`part` should stand before this");
            EnsightPart& part = parts[input_.part_number()] = {};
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
    PointSet read_points(std::size_t count) {
        const StoredArray numbers = input_.floats(3 * count);
        return points_of_components(
            {{{numbers.slice(0, count)}, {numbers.slice(count, count)}, {numbers.slice(2 * count, count)}}});
    }

    /// Reads `count` sizes.
    SharedArray<MeshOffset> read_offsets(std::size_t count) {
        const Buffer<MeshIndex> sizes = input_.integers(count).all<MeshIndex>();
        if (any_item(count, [&](std::size_t i) { return sizes[i] < 0; }))
            throw input_.parse_error("a count before this is negative");
        return offsets_of_sizes(sizes);
    }

    /// Reads `count` sizes, and then the nodes of each list.
    IndexLists read_lists(std::size_t count) {
        SharedArray<MeshOffset> offsets = read_offsets(count);
        const StoredArray numbers = input_.integers(offsets.back());
        Buffer<MeshIndex> nodes(numbers.count);
        for_each_block(nodes.size(), [&](Block block) {
            copy_ensight_nodes(numbers, block.begin, std::span(nodes).subspan(block.begin, block.size()));
        });
        return {std::move(offsets), std::move(nodes)};
    }

    IndexLists read_face_streams(std::size_t count) {
        SharedArray<MeshOffset> offsets = read_offsets(count);
        const IndexLists faces = read_lists(offsets.back());
        geometry::require_indexable(faces.size());
        Buffer<MeshIndex> in_order(faces.size());
        for_each_item(in_order.size(),
                      [&](std::size_t face) { in_order[face] = static_cast<MeshIndex>(face); });
        return face_streams({std::move(offsets), std::move(in_order)}, faces);
    }

    void read_section(geometry::CellRuns& runs, const ElementShape& shape, std::size_t count) {
        const std::size_t width = node_count_of(shape.type);
        if (width == 0)
            return runs.add(cells_of_type(
                shape.type, shape.type == polyhedron_cell ? read_face_streams(count) : read_lists(count)));
        add_elements(runs, shape, count, width,
                     std::bind_front(copy_ensight_nodes, input_.integers(count * width)));
    }

    void read_cells(EnsightPart& part) {
        const std::size_t count = input_.count();
        const StoredArray ids = input_.integers(has_node_ids_ ? count : 0);
        if (keeps_node_ids_) part.geometry.ids = ids.all<std::int64_t>();
        static_cast<PointSet&>(part.geometry) = read_points(count);
        if (input_.at_end() && count > 0)
            throw input_.parse_error("this file is cut short, before its last part's elements");
        geometry::CellRuns runs;
        while (!input_.at_end() && !input_.peek().starts_with("part")) {
            const std::string type = input_.line();
            const bool are_ghosts = type.starts_with("g_");
            const auto shape = ensight_shapes().find(type.substr(are_ghosts ? 2 : 0));
            if (shape == ensight_shapes().end())
                throw input_.parse_error(fmt::format("`{:.40}` is no type of element", type));
            const std::size_t cells = input_.count();
            if (has_element_ids_) input_.integers(cells);
            part.sections.push_back({type, runs.cell_count(), cells});
            if (are_ghosts) part.is_shown.resize(runs.cell_count(), 1);
            read_section(runs, shape->second, cells);
            if (are_ghosts) part.is_shown.resize(runs.cell_count(), 0);
        }
        if (!part.is_shown.empty()) part.is_shown.resize(runs.cell_count(), 1);
        finish(part, runs.finish());
    }

    PointSet read_grid_points(const geometry::SharedCells& grid, bool is_rectilinear) {
        if (grid.is_lattice) {
            const Buffer<float> n = input_.floats(6).all<float>();
            PointSet corners;
            corners.set_points(geometry::lattice_corners(grid.grid, {n[0], n[1], n[2]},
                                                         Mat3(n[3], 0, 0, 0, n[4], 0, 0, 0, n[5])));
            return corners;
        }
        if (!is_rectilinear) return read_points(grid.grid_points());
        std::array<std::vector<double>, 3> axes;
        for (int axis = 0; axis < 3; ++axis)
            std::ranges::copy(input_.floats(grid.grid[axis]).all<double>(), std::back_inserter(axes[axis]));
        return geometry::rectilinear_grid_points(axes);
    }

    void read_blanking(EnsightPart& part, const geometry::SharedCells& grid) {
        const Buffer<MeshIndex> blanks = input_.integers(grid.grid_points()).all<MeshIndex>();
        part.is_shown.resize(grid.cell_count());
        for_each_item(part.is_shown.size(), [&](std::size_t cell) {
            std::array<MeshIndex, 8> scratch{};
            const auto is_blanked = [&](MeshIndex point) { return blanks[point] == 0; };
            part.is_shown[cell] = std::ranges::any_of(grid.corners_of(cell, scratch), is_blanked) ? 0 : 1;
        });
    }

    void read_block(EnsightPart& part, const std::string& kind) {
        const auto has = [&](const char* word) { return kind.find(word) != std::string::npos; };
        std::array<MeshIndex, 3> dimensions{};
        input_.integers(3).copy<MeshIndex>(0, dimensions);
        const Buffer<MeshIndex> range = input_.integers(has("range") ? 6 : 0).all<MeshIndex>();
        for (std::size_t axis = 0; axis < range.size() / 2; ++axis)
            dimensions[axis] = static_cast<MeshIndex>(1LL + range[2 * axis + 1] - range[2 * axis]);
        if (dimensions == std::array{0, 0, 0}) return finish(part, {});
        if (std::ranges::min(dimensions) < 1 || 1.0 * dimensions[0] * dimensions[1] * dimensions[2] > 2e9)
            throw input_.parse_error("the size of this block is damaged");
        const geometry::SharedCells grid{.grid = dimensions, .is_lattice = has("uniform")};
        static_cast<PointSet&>(part.geometry) = read_grid_points(grid, has("rectilinear"));
        if (has("iblanked")) read_blanking(part, grid);
        for (std::string list = input_.peek(); list == "ghost_flags" || list.ends_with("_ids");
             list = input_.peek()) {
            input_.line();
            const StoredArray numbers =
                input_.integers(list == "node_ids" ? grid.grid_points() : grid.cell_count());
            if (list != "ghost_flags") continue;
            const Buffer<MeshIndex> flags = numbers.all<MeshIndex>();
            part.is_shown.resize(flags.size(), 1);
            for_each_item(flags.size(), [&](std::size_t cell) {
                if (flags[cell] != 0) part.is_shown[cell] = 0;
            });
        }
        part.sections = {{"block", 0, grid.cell_count()}};
        finish(part, grid);
    }

    void finish(EnsightPart& part, geometry::SharedCells cells) const {
        try {
            geometry::set_shared_cells(part.geometry, std::move(cells));
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) throw;
            throw input_.parse_error(error.message);
        }
    }

    EnsightStream input_;
    bool has_node_ids_ = false;
    bool keeps_node_ids_ = false;
    bool has_element_ids_ = false;
};

}  // namespace

EnsightGeometry EnsightGeometry::read(EnsightStream input) {
    return {EnsightGeometryReader(std::move(input)).read()};
}

std::size_t EnsightGeometry::bytes() const {
    std::size_t all = 0;
    for (const auto& [number, part] : parts) all += Geometry(part.geometry).bytes() + part.is_shown.size();
    return all;
}

}  // namespace oscar::formats
