#include <fmt/core.h>

#include <algorithm>

#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/exodus/exodus_elements.hpp"
#include "formats/fields/exodus/exodus_sets.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

class ExodusReader {
public:
    ExodusReader(const std::string& path, std::size_t step, const geometry::WantedFields& wanted)
        : file_(path), step_(step), wanted_(wanted), is_2d_(file_.dimension("num_dim") < 3) {}

    CellMesh read(bool is_a_piece) {
        read_positions();
        std::size_t index = 0;
        for (const std::string& name : names_of_sets(file_, exodus_blocks)) read_block(index++, name);
        if (mesh_.types.empty() && !is_a_piece)
            throw Error(geometry_.left_out.empty() ? "this file has no blocks of elements"
                                                   : geometry_.left_out);
        const std::size_t elements = mesh_.types.size();
        index = 0;
        for (const std::string& name : names_of_sets(file_, exodus_side_sets)) read_side_set(index++, name);
        keep_used_nodes(is_a_piece);
        const std::size_t steps = file_.dimension("time_step");
        if (step_ > 0 && step_ >= steps) throw file_.parse_error("it has fewer steps than the other pieces");
        if (steps > 0) {
            for (const ExodusEntityKind* kind :
                 {&exodus_nodes, &exodus_blocks, &exodus_side_sets, &exodus_node_sets})
                read_results(*kind);
        }
        name_parts();
        geometry::set_cells(geometry_, std::move(mesh_));
        geometry_.in_file = {kept_.size(), elements};
        return std::move(geometry_);
    }

private:
    using Index = MeshIndex;

    /// The cells of a block or a side set.
    struct Part {
        const ExodusEntityKind* kind;
        std::size_t index;
        std::string name;
        std::size_t first;
        std::size_t count;
    };

    void read_positions() {
        const std::size_t count = file_.dimension("num_nodes");
        for (std::size_t axis = 0; count > 0 && axis < std::min<std::size_t>(file_.dimension("num_dim"), 3);
             ++axis) {
            const std::vector<double> numbers = file_.has("coord")
                                                    ? file_.read<double>("coord", {axis})
                                                    : file_.read<double>(std::string("coord") + "xyz"[axis]);
            if (numbers.size() != count)
                throw file_.parse_error("its coordinates do not fit its count of nodes");
            positions_.resize(count, Vec3(0));
            for (std::size_t i = 0; i < count; ++i) positions_[i][static_cast<int>(axis)] = numbers[i];
        }
    }

    /// Reads 1-based indices, checks them against `limit`, and returns them 0-based.
    std::vector<Index> read_indices(const std::string& variable, std::size_t limit) const {
        std::vector<Index> indices;
        for (const long long number : file_.read<long long>(variable)) {
            if (number < 1 || static_cast<std::size_t>(number) > limit)
                throw file_.parse_error(fmt::format("`{}` names number {}, of {}", variable, number, limit));
            indices.push_back(static_cast<Index>(number - 1));
        }
        return indices;
    }

    /// Reads index lists of varying length, from a variable of items and a variable of sizes.
    std::vector<std::vector<Index>> read_lists(const std::string& items, const std::string& sizes,
                                               std::size_t limit) const {
        const std::vector<Index> all = read_indices(items, limit);
        std::vector<std::vector<Index>> lists;
        auto next = all.begin();
        for (const long long size : file_.read<long long>(sizes)) {
            if (size < 0 || size > all.end() - next)
                throw file_.parse_error(fmt::format("`{}` counts too much", sizes));
            lists.emplace_back(next, next + size);
            next += size;
        }
        return lists;
    }

    void read_polyhedra(const std::string& number) {
        std::vector<std::vector<Index>> faces;
        for (std::size_t block = 1; file_.has(fmt::format("fbconn{}", block)); ++block) {
            std::ranges::move(read_lists(fmt::format("fbconn{}", block), fmt::format("fbepecnt{}", block),
                                         positions_.size()),
                              std::back_inserter(faces));
        }
        for (const std::vector<Index>& own :
             read_lists("facconn" + number, "ebepecnt" + number, faces.size())) {
            std::vector<Index> stream{static_cast<Index>(own.size())};
            for (const Index face : own) {
                stream.push_back(static_cast<Index>(faces[face].size()));
                stream.insert(stream.end(), faces[face].begin(), faces[face].end());
            }
            mesh_.add_polyhedron(stream);
        }
    }

    /// meshio leaves the nodes of a HEX20 in VTK's order, where the thirteenth is on the top.
    bool is_in_vtk_order(const ElementShape& shape, const std::vector<Index>& nodes) const {
        if (shape.type != hexahedron20_cell) return false;
        const auto midpoint_error = [&](int node, int a, int b) {
            return glm::length(2.0 * positions_[nodes[node]] - positions_[nodes[a]] - positions_[nodes[b]]);
        };
        return midpoint_error(12, 4, 5) + midpoint_error(16, 0, 4) <
               midpoint_error(12, 0, 4) + midpoint_error(16, 4, 5);
    }

    /// Adds a block's cells and returns their shape, or nullopt if the element type is unknown.
    std::optional<ElementShape> read_elements(const std::string& number, std::size_t count) {
        const std::string type = file_.text("connect" + number, "elem_type");
        const std::vector<Index> nodes = read_indices("connect" + number, positions_.size());
        const std::size_t width = nodes.size() / count;
        if (nodes.size() != width * count)
            throw file_.parse_error("a block's elements do not fit their count");
        std::optional<ElementShape> shape = exodus_shape(type, width);
        if (!shape) {
            geometry_.left_out =
                fmt::format("elements of the type `{:.40}` with {} are not known, so they are left out", type,
                            counted(width, "node"));
            return shape;
        }
        if (is_in_vtk_order(*shape, nodes)) shape->order.clear();
        std::vector<Index> corners(node_count_of(shape->type));
        for (std::size_t first = 0; first < nodes.size(); first += width) {
            for (std::size_t i = 0; i < corners.size(); ++i)
                corners[i] = nodes[first + (shape->order.empty() ? i : shape->order[i])];
            mesh_.add_cell(shape->type, corners);
        }
        return shape;
    }

    void read_block(std::size_t index, const std::string& name) {
        const std::string number = std::to_string(index + 1);
        const std::size_t count = file_.dimension("num_el_in_blk" + number);
        const std::size_t first = mesh_.types.size();
        std::optional<ElementShape> shape;
        if (count == 0) return;
        if (file_.has("facconn" + number) && !file_.has("connect" + number)) {
            read_polyhedra(number);
        } else if (file_.has("ebepecnt" + number)) {
            for (const std::vector<Index>& corners :
                 read_lists("connect" + number, "ebepecnt" + number, positions_.size()))
                mesh_.add_cell(polygon_cell, corners);
        } else {
            shape = read_elements(number, count);
        }
        if (mesh_.types.size() > first)
            parts_.push_back({&exodus_blocks, index, name, first, mesh_.types.size() - first});
        blocks_.push_back({blocks_.empty() ? 0 : blocks_.back().end, 0, first, std::move(shape)});
        blocks_.back().end = blocks_.back().begin + count;
    }

    /// Only a side set with results becomes a part, since the others add nothing to see.
    void read_side_set(std::size_t index, const std::string& name) {
        if (blocks_.empty() || !set_has_results(file_, exodus_side_sets, index)) return;
        const std::vector<Index> elements =
            read_indices(fmt::format("elem_ss{}", index + 1), blocks_.back().end);
        const auto sides = file_.read<long long>(fmt::format("side_ss{}", index + 1));
        if (sides.size() != elements.size())
            throw file_.parse_error("a side set's sides do not fit its elements");
        parts_.push_back({&exodus_side_sets, index, name, mesh_.types.size(), sides.size()});
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const std::vector<Index> corners = corners_of_side(elements[i], sides[i]);
            if (corners.empty()) geometry_.left_out = fmt::format("some sides of `{}` cannot be drawn", name);
            constexpr std::array<std::uint8_t, 5> types{0, 0, line_cell, triangle_cell, quad_cell};
            mesh_.add_cell(types.at(corners.size()), corners);
        }
    }

    std::vector<Index> corners_of_side(std::size_t element, long long side) const {
        const Block& block = *std::ranges::upper_bound(blocks_, element, {}, &Block::end);
        if (!block.shape) return {};
        const Index first = mesh_.offsets[block.first_cell + element - block.begin];
        const std::vector<std::uint8_t>& order = block.shape->order;
        std::vector<Index> corners;
        for (const std::uint8_t node : exodus_side(block.shape->type, side, !is_2d_))
            corners.push_back(
                mesh_.corners[first +
                              (order.empty() ? node : std::ranges::find(order, node) - order.begin())]);
        return corners;
    }

    /// A node of no element, such as a rigid body's reference, would widen the bounds.
    void keep_used_nodes(bool is_a_piece) {
        std::vector<Index> indices(positions_.size(), -1);
        for (const Index node : mesh_.corners) indices[node] = 0;
        const bool has_map = file_.has("node_num_map");
        const auto numbers = has_map ? file_.read<long long>("node_num_map") : std::vector<long long>();
        if (has_map && numbers.size() != indices.size())
            throw file_.parse_error("its map of nodes does not fit them");
        std::vector<Vec3> positions;
        std::vector<std::int64_t> ids;
        for (std::uint32_t node = 0; node < indices.size(); ++node) {
            if (indices[node] < 0) continue;
            indices[node] = static_cast<Index>(kept_.size());
            kept_.push_back(node);
            positions.push_back(positions_[node]);
            ids.push_back(has_map ? numbers[node] : node + 1);
        }
        geometry_.set_points(positions);
        // Pieces are joined by their ids.
        if (has_map || !is_a_piece) geometry_.ids = std::move(ids);
        if (kept_.size() == indices.size()) return;
        geometry::ConnectivityBuilder renumbered;
        for (std::size_t cell = 0; cell < mesh_.types.size(); ++cell)
            renumbered.add_cell_of(mesh_, cell, indices);
        mesh_ = std::move(renumbered);
    }

    std::vector<double> read_values(const std::string& variable, std::size_t count) const {
        std::vector<double> values = file_.read<double>(variable, {step_});
        if (values.size() != count)
            throw file_.parse_error(
                fmt::format("`{}` has {} values in place of {}", variable, values.size(), count));
        return values;
    }

    /// A variable's values for all nodes, used or not, or for all cells. NaN where the file has none.
    std::vector<double> read_variable(const ExodusEntityKind& kind, std::size_t variable) const {
        if (&kind == &exodus_nodes)
            return file_.has("vals_nod_var")
                       ? file_.read<double>("vals_nod_var", {step_, variable})
                       : file_.read<double>(fmt::format("vals_nod_var{}", variable + 1), {step_});
        std::vector<double> values(&kind == &exodus_node_sets ? positions_.size() : mesh_.types.size(), NAN);
        for (const Part& part : parts_) {
            const std::string name = values_of_set(kind, variable, part.index);
            if (part.kind == &kind && file_.has(name))
                std::ranges::copy(read_values(name, part.count), values.data() + part.first);
        }
        const std::size_t sets = &kind == &exodus_node_sets ? file_.dimension(kind.count) : 0;
        for (std::size_t set = 0; set < sets; ++set) {
            const std::string name = values_of_set(kind, variable, set);
            if (!file_.has(name)) continue;
            const std::vector<Index> nodes = read_indices(fmt::format("node_ns{}", set + 1), values.size());
            const std::vector<double> own = read_values(name, nodes.size());
            for (std::size_t i = 0; i < nodes.size(); ++i) values[nodes[i]] = own[i];
        }
        return values;
    }

    void read_results(const ExodusEntityKind& kind) {
        const bool on_cells = &kind == &exodus_blocks || &kind == &exodus_side_sets;
        const std::size_t count = on_cells ? mesh_.types.size() : positions_.size();
        for (const geometry::CompositeField& composite :
             geometry::composites_of(variables_of(file_, kind), is_2d_)) {
            // A set's variable may have the name of one of the whole mesh.
            std::string name = composite.name;
            if (is_name_taken(kind, name)) name += fmt::format(" on {}s", kind.title);
            if (count == 0 || !is_wanted(wanted_, name)) continue;
            std::size_t width = composite.sources.size();
            std::vector<double> values(width * count);
            for (std::size_t c = 0; c < composite.sources.size(); ++c) {
                const int source = composite.sources[c];
                std::vector<double> own =
                    source >= 0
                        ? read_variable(kind, source)
                        : std::vector<double>(count, source == geometry::CompositeField::zero ? 0 : NAN);
                if (own.empty() || own.size() % count != 0 || (own.size() != count && width > 1))
                    throw file_.parse_error(fmt::format("the values of `{}` do not fit the mesh", name));
                if (width == 1) {
                    width = own.size() / count;  // meshio keeps a whole vector in one variable
                    values = std::move(own);
                } else {
                    for (std::size_t i = 0; i < count; ++i) values[i * width + c] = own[i];
                }
            }
            const Field field = field_from(name, std::move(values), width, on_cells);
            geometry_.fields.push_back(on_cells || kept_.size() == count ? field : field.gathered(kept_));
        }
    }

    bool is_name_taken(const ExodusEntityKind& kind, const std::string& name) const {
        if (&kind == &exodus_nodes || &kind == &exodus_blocks) return false;
        const auto others = geometry::composites_of(
            variables_of(file_, &kind == &exodus_node_sets ? exodus_nodes : exodus_blocks), is_2d_);
        return std::ranges::count(others, name, &geometry::CompositeField::name) > 0;
    }

    void name_parts() {
        if (parts_.size() == 1) geometry_.part = parts_[0].name;
        if (parts_.size() < 2) return;
        std::vector<std::string> kinds;
        std::vector<float> values;
        for (const Part& part : parts_) {
            const auto index = std::ranges::find(kinds, part.name) - kinds.begin();
            if (index == std::ssize(kinds)) kinds.push_back(part.name);
            values.insert(values.end(), part.count, static_cast<float>(index));
        }
        geometry_.fields.push_back(Field::of(geometry::part_field, std::move(values), 1, true));
        geometry_.fields.back().info.categories = std::move(kinds);
    }

    /// Side sets number the elements through all blocks, drawn or not.
    struct Block {
        std::size_t begin;
        std::size_t end;
        std::size_t first_cell;
        std::optional<ElementShape> shape;
    };

    NetcdfFile file_;
    std::size_t step_;
    const geometry::WantedFields& wanted_;
    bool is_2d_;
    std::vector<Vec3> positions_;
    std::vector<std::uint32_t> kept_;  ///< The nodes that elements use.
    std::vector<Block> blocks_;
    std::vector<Part> parts_;
    geometry::ConnectivityBuilder mesh_;
    CellMesh geometry_;
};

}  // namespace

CellMesh read_exodus(const Extent& extent, std::string_view /*bytes*/, const geometry::WantedFields& wanted) {
    return ExodusReader(extent.path, std::stoul(extent.context), wanted)
        .read(pieces_of_exodus(extent.path).size() > 1);
}
OSCAR_LATE_EXPORT(read_exodus);

}  // namespace oscar::formats
