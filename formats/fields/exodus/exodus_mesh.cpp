#include "formats/fields/exodus/exodus_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/for_each_block.hpp"
#include "base/linux/mapping.hpp"
#include "base/text.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/exodus/exodus_elements.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/join_meshes.hpp"

namespace oscar::formats {
namespace {

/// A variable of indices that count from 1.
struct ExodusIndices {
    const NetcdfFile& file;
    std::string variable;
    std::size_t limit;
    StoredArray numbers = file.array(variable);

    /// Checks those from `first` on, and makes them count from 0.
    void copy(std::size_t first, std::span<MeshIndex> indices) const {
        numbers.copy(first, indices);
        for (MeshIndex& index : indices) {
            if (index < 1 || static_cast<std::size_t>(index) > limit)
                throw error_at(first + (&index - indices.data()));
            --index;
        }
        release_mapped(numbers.slice(first, indices.size()).bytes.view);
    }

    Error error_at(std::size_t place) const {
        std::int64_t number = 0;
        numbers.copy(place, std::span(&number, 1));
        return file.parse_error(fmt::format("`{}` names number {}, of {}", variable, number, limit));
    }
};

class ExodusMeshReader {
public:
    explicit ExodusMeshReader(const NetcdfFile& file) : file_(file) {}

    ExodusMesh read(bool is_a_piece) {
        read_axes();
        std::size_t index = 0;
        for (const std::string& name : names_of_sets(file_, exodus_blocks)) read_block(index++, name);
        const std::size_t elements = runs_.cell_count();
        if (elements == 0 && !is_a_piece)
            throw Error(mesh_.shape.left_out.empty() ? "this file has no blocks of elements"
                                                     : mesh_.shape.left_out);
        index = 0;
        for (const std::string& name : names_of_sets(file_, exodus_side_sets)) read_side_set(index++, name);
        const geometry::SharedCells cells = on_used_nodes(std::exchange(runs_, {}).finish());
        read_points(is_a_piece);
        geometry::set_shared_cells(mesh_.shape, cells);
        name_parts();
        mesh_.shape.in_file = {mesh_.shape.points.size(), elements};
        return std::move(mesh_);
    }

private:
    /// Side sets number the elements through all blocks, drawn or not.
    struct ElementBlock {
        std::size_t begin = 0;
        std::size_t end = 0;
        std::optional<ElementShape> shape;
        std::shared_ptr<const ExodusIndices> nodes;

        std::size_t width() const { return nodes->numbers.count / (end - begin); }
    };

    void read_axes() {
        const std::size_t count = file_.dimension("num_nodes");
        for (std::size_t axis = 0; count > 0 && axis < std::min<std::size_t>(file_.dimension("num_dim"), 3);
             ++axis) {
            axes_[axis].numbers = file_.has("coord") ? file_.array("coord", {axis})
                                                     : file_.array(std::string("coord") + "xyz"[axis]);
            if (axes_[axis].numbers.count != count)
                throw file_.parse_error("its coordinates do not fit its count of nodes");
        }
        mesh_.node_count = axes_[0].numbers.count;
    }

    Vec3 position_of(std::size_t node) const {
        Vec3 position(0);
        for (int axis = 0; axis < 3; ++axis) {
            if (axes_[axis].numbers.count > 0) axes_[axis].numbers.copy(node, std::span(&position[axis], 1));
        }
        return position;
    }

    /// Reads index lists of varying length from pairs of variables, one of items and one of sizes.
    IndexLists read_lists(const std::vector<std::pair<std::string, std::string>>& variables,
                          std::size_t limit) const {
        Buffer<MeshIndex> items;
        Buffer<MeshIndex> sizes;
        for (const auto& [of_items, of_sizes] : variables) {
            Buffer<MeshIndex> own = read_exodus_indices(file_, of_items, limit);
            std::size_t total = 0;
            for (const MeshIndex size : file_.array(of_sizes).all<MeshIndex>()) {
                total += size;
                if (size < 0 || total > own.size())
                    throw file_.parse_error(fmt::format("`{}` counts too much", of_sizes));
                sizes.push_back(size);
            }
            own.resize(total);
            if (items.empty()) items.swap(own);
            items.insert(items.end(), own.begin(), own.end());
        }
        return {offsets_of_sizes(sizes), std::move(items)};
    }

    void read_polyhedra(const std::string& number) {
        if (!faces_) {
            std::vector<std::pair<std::string, std::string>> variables;
            for (std::size_t block = 1; file_.has(fmt::format("fbconn{}", block)); ++block)
                variables.emplace_back(fmt::format("fbconn{}", block), fmt::format("fbepecnt{}", block));
            faces_ = read_lists(variables, mesh_.node_count);
        }
        const IndexLists cells = read_lists({{"facconn" + number, "ebepecnt" + number}}, faces_->size());
        runs_.add(cells_of_type(polyhedron_cell, face_streams(cells, *faces_)));
    }

    /// meshio leaves the nodes of a HEX20 in VTK's order, where the thirteenth is on the top.
    bool is_in_vtk_order(const ElementBlock& block) const {
        if (block.shape->type != hexahedron20_cell) return false;
        std::array<MeshIndex, 20> nodes{};
        block.nodes->copy(0, nodes);
        const auto midpoint_error = [&](int node, int a, int b) {
            return glm::length(2.0 * position_of(nodes[node]) - position_of(nodes[a]) -
                               position_of(nodes[b]));
        };
        return midpoint_error(12, 4, 5) + midpoint_error(16, 0, 4) <
               midpoint_error(12, 0, 4) + midpoint_error(16, 4, 5);
    }

    void read_elements(const std::string& variable, ElementBlock& block) {
        const std::string type = file_.text(variable, "elem_type");
        block.nodes = std::make_shared<const ExodusIndices>(ExodusIndices{file_, variable, mesh_.node_count});
        const std::size_t count = block.end - block.begin;
        const std::size_t width = block.width();
        if (block.nodes->numbers.count != width * count)
            throw file_.parse_error("a block's elements do not fit their count");
        block.shape = exodus_shape(type, width);
        if (!block.shape) {
            mesh_.shape.left_out =
                fmt::format("elements of the type `{:.40}` with {} are not known, so they are left out", type,
                            counted(width, "node"));
            return;
        }
        if (is_in_vtk_order(block)) block.shape->order.clear();
        const auto copy = [nodes = block.nodes](std::size_t first, std::span<MeshIndex> indices) {
            nodes->copy(first, indices);
        };
        add_elements(runs_, *block.shape, count, width, copy);
    }

    void read_block(std::size_t index, const std::string& name) {
        const std::string number = std::to_string(index + 1);
        const std::size_t count = file_.dimension("num_el_in_blk" + number);
        if (count == 0) return;
        const std::size_t first = runs_.cell_count();
        const std::size_t begin = blocks_.empty() ? 0 : blocks_.back().end;
        ElementBlock& block = blocks_.emplace_back(ElementBlock{begin, begin + count});
        if (file_.has("facconn" + number) && !file_.has("connect" + number)) {
            read_polyhedra(number);
        } else if (file_.has("ebepecnt" + number)) {
            runs_.add(cells_of_type(
                polygon_cell, read_lists({{"connect" + number, "ebepecnt" + number}}, mesh_.node_count)));
        } else {
            read_elements("connect" + number, block);
        }
        if (runs_.cell_count() > first)
            mesh_.parts.push_back({&exodus_blocks, index, name, first, runs_.cell_count() - first});
    }

    /// Only a side set with results becomes a part, since the others add nothing to see.
    void read_side_set(std::size_t index, const std::string& name) {
        if (blocks_.empty() || !set_has_results(file_, exodus_side_sets, index)) return;
        const Buffer<MeshIndex> elements =
            read_exodus_indices(file_, fmt::format("elem_ss{}", index + 1), blocks_.back().end);
        const auto sides = file_.read<std::int64_t>(fmt::format("side_ss{}", index + 1));
        if (sides.size() != elements.size())
            throw file_.parse_error("a side set's sides do not fit its elements");
        mesh_.parts.push_back({&exodus_side_sets, index, name, runs_.cell_count(), sides.size()});
        const bool is_3d = file_.dimension("num_dim") >= 3;
        geometry::ConnectivityBuilder cells;
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const std::vector<MeshIndex> corners = corners_of_side(elements[i], sides[i], is_3d);
            if (corners.empty())
                mesh_.shape.left_out = fmt::format("some sides of `{}` cannot be drawn", name);
            constexpr std::array<std::uint8_t, 5> types{0, 0, line_cell, triangle_cell, quad_cell};
            cells.add_cell(types.at(corners.size()), corners);
        }
        runs_.add(std::move(cells).shared());
    }

    std::vector<MeshIndex> corners_of_side(std::size_t element, std::int64_t side, bool is_3d) const {
        const ElementBlock& block = *std::ranges::upper_bound(blocks_, element, {}, &ElementBlock::end);
        if (!block.shape) return {};
        std::vector<MeshIndex> corners;
        for (const std::uint8_t node : exodus_side(block.shape->type, side, is_3d))
            block.nodes->copy((element - block.begin) * block.width() + node,
                              std::span(&corners.emplace_back(), 1));
        return corners;
    }

    /// A node of no element, such as a rigid body's reference, would widen the bounds.
    geometry::SharedCells on_used_nodes(geometry::SharedCells cells) {
        blocks_.clear();
        std::vector<char> is_used(mesh_.node_count);
        for_each_item(cells.corners.size(), [&](std::size_t at) {
            const std::atomic_ref mark(is_used[cells.corners[at]]);
            if (mark.load(std::memory_order_relaxed) == 0) mark.store(1, std::memory_order_relaxed);
        });
        uses_all_nodes_ = !any_item(is_used.size(), [&](std::size_t node) { return is_used[node] == 0; });
        if (uses_all_nodes_) return cells;
        Buffer<MeshIndex> indices(is_used.size());
        mesh_.used_nodes.reserve(is_used.size());
        for (std::uint32_t node = 0; node < is_used.size(); ++node) {
            indices[node] = static_cast<MeshIndex>(mesh_.used_nodes.size());
            if (is_used[node] != 0) mesh_.used_nodes.push_back(node);
        }
        geometry::CellRuns renumbered;
        renumbered.add(cells, indices);
        return renumbered.finish();
    }

    template <class T>
    StoredArray of_used_nodes(const StoredArray& numbers) const {
        if (uses_all_nodes_ || numbers.count == 0) return numbers;
        const Buffer<T> all = numbers.all<T>();
        Buffer<T> used(mesh_.used_nodes.size());
        for_each_item(used.size(), [&](std::size_t i) { used[i] = all[mesh_.used_nodes[i]]; });
        return StoredArray::of(std::move(used));
    }

    void read_points(bool is_a_piece) {
        for (StoredComponent& axis : axes_) axis.numbers = of_used_nodes<double>(axis.numbers);
        const PointSet points = points_of_components(std::exchange(axes_, {}), NetcdfFile::unwritten);
        mesh_.shape.origin = points.origin;
        mesh_.shape.points = points.points;
        // Pieces are joined by their ids.
        if (file_.has("node_num_map")) {
            const StoredArray numbers = file_.array("node_num_map");
            if (numbers.count != mesh_.node_count)
                throw file_.parse_error("its map of nodes does not fit them");
            mesh_.shape.ids = of_used_nodes<std::int64_t>(numbers).all<std::int64_t>();
        } else if (!is_a_piece) {
            Buffer<std::int64_t> ids(points.points.size());
            for_each_item(ids.size(), [&](std::size_t i) {
                ids[i] = 1 + static_cast<std::int64_t>(uses_all_nodes_ ? i : mesh_.used_nodes[i]);
            });
            mesh_.shape.ids = std::move(ids);
        }
    }

    void name_parts() {
        if (mesh_.parts.size() == 1) mesh_.shape.part = mesh_.parts[0].name;
        if (mesh_.parts.size() < 2) return;
        std::vector<std::string> kinds;
        Buffer<float> values(mesh_.shape.cells->cell_count());
        for (const ExodusMesh::Part& part : mesh_.parts) {
            const auto index = std::ranges::find(kinds, part.name) - kinds.begin();
            if (index == std::ssize(kinds)) kinds.push_back(part.name);
            for_each_item(part.count,
                          [&](std::size_t i) { values[part.first + i] = static_cast<float>(index); });
        }
        mesh_.shape.fields = {Field::of(geometry::part_field, std::move(values), 1, true)};
        mesh_.shape.fields[0].info.categories = std::move(kinds);
    }

    const NetcdfFile& file_;
    std::array<StoredComponent, 3> axes_;
    std::vector<ElementBlock> blocks_;
    std::optional<IndexLists> faces_;  ///< Those of all polyhedra.
    geometry::CellRuns runs_;
    bool uses_all_nodes_ = true;
    ExodusMesh mesh_;
};

}  // namespace

ExodusMesh ExodusMesh::read(const NetcdfFile& file, bool is_a_piece) {
    return ExodusMeshReader(file).read(is_a_piece);
}

Buffer<MeshIndex> read_exodus_indices(const NetcdfFile& file, const std::string& variable,
                                      std::size_t limit) {
    const ExodusIndices stored{file, variable, limit};
    Buffer<MeshIndex> indices(stored.numbers.count);
    for_each_block(indices.size(), [&](Block block) {
        stored.copy(block.begin, std::span(indices).subspan(block.begin, block.size()));
    });
    return indices;
}

}  // namespace oscar::formats
