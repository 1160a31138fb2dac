#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/packed_numbers.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/join_meshes.hpp"
#include "stage/data/connectivity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

const ElementShape& shape_numbered(const Line& line, std::string_view word) {
    static const std::vector<ElementShape> shapes{
        {hexahedron_cell},
        {wedge_cell, {0, 2, 1, 3, 5, 4}},
        {tetra_cell},
        {hexahedron20_cell, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 12, 13, 14, 15}},
        {wedge15_cell, {0, 2, 1, 3, 5, 4, 8, 7, 6, 14, 13, 12, 9, 11, 10}},
        {tetra10_cell},
        {triangle_cell},
        {triangle6_cell},
        {quad_cell},
        {quad8_cell},
        {line_cell},
        {line3_cell}};
    const double number = line.number_in(word);
    if (number < 1 || number > static_cast<double>(shapes.size()))
        throw line.error(fmt::format("elements of the type {} are not known", word), word);
    return shapes[static_cast<std::size_t>(number) - 1];
}

class FrdReader {
public:
    explicit FrdReader(const geometry::WantedFields& wanted) : wanted_(wanted) {}

    void read(Lines lines) {
        while (lines.next()) {
            const Line& line = lines.line();
            if (fixed_field(line.text, 0, 9) == "1UMAT")
                materials_[std::string(fixed_field(line.text, 9, 5))] = fixed_field(line.text, 14, 58);
            if (fixed_field(line.text, 0, 6) == "2C") read_nodes(lines);
            if (fixed_field(line.text, 0, 6) == "3C") read_elements(lines);
            if (fixed_field(line.text, 0, 6) == "100C") read_results(lines);
        }
    }

    CellMesh finish(bool may_have_removals) {
        if (mesh_.types.empty()) throw Error("this file has no elements");
        geometry_.set_points(positions_);
        geometry_.ids = std::move(ids_);
        if (names_.size() > 1) {
            geometry_.fields.push_back(Field::of(geometry::part_field, std::move(parts_), 1, true));
            geometry_.fields.back().info.categories = names_;
        }
        const std::vector<char> is_kept = may_have_removals ? remaining_elements() : std::vector<char>();
        geometry::set_cells(geometry_, std::move(mesh_));
        return is_kept.empty() ? std::move(geometry_) : geometry::only_cells(geometry_, is_kept);
    }

private:
    /// Flags the elements still present. Removed elements stay in the file, but their nodes get no results.
    /// Empty if the nodes with results do not make up whole elements, and so are merely a node set.
    std::vector<char> remaining_elements() const {
        std::vector<char> is_kept(mesh_.cell_count());
        std::vector<bool> is_in_any(positions_.size());
        std::vector<bool> is_in_kept(positions_.size());
        std::array<MeshIndex, 8> buffer{};
        for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
            const auto nodes = mesh_.corners_of(cell, buffer);
            is_kept[cell] =
                std::ranges::all_of(nodes, [&](MeshIndex node) { return has_results_[node]; }) ? 1 : 0;
            for (const MeshIndex node : nodes) {
                is_in_any[node] = true;
                is_in_kept[node] = is_in_kept[node] || is_kept[cell] != 0;
            }
        }
        for (std::size_t node = 0; node < positions_.size(); ++node) {
            if (has_results_[node] && is_in_any[node] && !is_in_kept[node]) return {};
        }
        return std::ranges::count(is_kept, 1) > 0 ? is_kept : std::vector<char>();
    }

    /// Advances to the block's next record. Returns false at its end marker.
    static bool next_record(Lines& lines) {
        if (!lines.next()) throw lines.line().error("this block has no end");
        const std::string_view key = fixed_field(lines.line().text, 0, 3);
        if (key.size() != 2 || key[0] != '-')
            throw lines.line().error("this is no record of the block above");
        return key != "-3";
    }

    static std::int64_t id_at(const Line& line, std::size_t begin, std::size_t width) {
        return static_cast<std::int64_t>(
            std::clamp(line.number_in(fixed_field(line.text, begin, width)), -1e15, 1e15));
    }

    MeshIndex node_at(const Line& line, std::size_t begin, std::size_t width) const {
        const auto found = node_indices_.find(id_at(line, begin, width));
        if (found == node_indices_.end())
            throw line.error("there is no such node", fixed_field(line.text, begin, width));
        return found->second;
    }

    void read_nodes(Lines& lines) {
        if (!geometry_.fields.empty())
            throw lines.line().error("a mesh that changes during the run is not read from a .frd");
        const std::size_t width = frd_id_width(lines.line());
        while (next_record(lines)) {
            const Line& line = lines.line();
            ids_.push_back(id_at(line, 3, width));
            node_indices_[ids_.back()] = static_cast<MeshIndex>(positions_.size());
            std::string_view rest = fixed_field(line.text, 3 + width, line.text.size());
            Vec3& position = positions_.emplace_back();
            for (int axis = 0; axis < 3; ++axis) position[axis] = line.number_in(take_packed_number(rest));
        }
        has_results_.resize(positions_.size());
    }

    void read_elements(Lines& lines) {
        const std::size_t width = frd_id_width(lines.line());
        while (next_record(lines)) {
            const ElementShape& shape =
                shape_numbered(lines.line(), fixed_field(lines.line().text, 3 + width, 5));
            const std::string material(fixed_field(lines.line().text, 13 + width, 5));
            const std::string name =
                materials_.contains(material) ? materials_[material] : "material " + material;
            parts_.push_back(
                static_cast<float>(std::find(names_.begin(), names_.end(), name) - names_.begin()));
            if (parts_.back() == static_cast<float>(names_.size())) names_.push_back(name);

            std::vector<MeshIndex> nodes;
            while (nodes.size() < node_count_of(shape.type)) {
                if (!next_record(lines) || fixed_field(lines.line().text, 0, 3) != "-2")
                    throw lines.line().error("the element before this line has too few nodes");
                for (std::size_t at = 3; !fixed_field(lines.line().text, at, width).empty(); at += width)
                    nodes.push_back(node_at(lines.line(), at, width));
            }
            std::vector<MeshIndex> ordered = nodes;
            for (std::size_t i = 0; i < shape.order.size(); ++i) ordered[i] = nodes[shape.order[i]];
            mesh_.add_cell(shape.type, ordered);
        }
    }

    void read_results(Lines& lines) {
        constexpr std::size_t max_components = 1000;
        const std::size_t width = frd_id_width(lines.line());
        if (!next_record(lines)) return;
        const std::string name(fixed_field(lines.line().text, 5, 8));
        // The components of these results are separate scalars, not a vector or a tensor.
        const bool is_a_list = name == "CONTACT" || name == "SDV" || name == "CONTACTI";
        std::vector<std::string> names;
        bool has_rows = next_record(lines);
        for (; has_rows && fixed_field(lines.line().text, 0, 3) == "-5"; has_rows = next_record(lines)) {
            // The last component may be a derived one, which the viewer is meant to compute.
            if (fixed_field(lines.line().text, 33, 5) != "1")
                names.emplace_back(fixed_field(lines.line().text, 5, 8));
            if (names.size() > max_components)
                throw lines.line().error("a result may have 1000 components at most");
        }
        if (!has_rows) return;
        std::vector<double> values =
            read_rows(lines, width, is_a_list || is_wanted(wanted_, name) ? names.size() : 0);
        for (std::size_t c = 0; is_a_list && c < names.size(); ++c) {
            std::vector<double> component_values(positions_.size());
            for (std::size_t i = 0; i < component_values.size(); ++i)
                component_values[i] = values[i * names.size() + c];
            if (is_wanted(wanted_, names[c]))
                geometry_.set_field(field_from(names[c], std::move(component_values)));
        }
        if (!values.empty() && !is_a_list)
            geometry_.set_field(
                geometry::in_standard_order(field_from(name, std::move(values), names.size()), names));
    }

    /// Reads a result's rows from the current line on. A node that has no row gets NaN.
    std::vector<double> read_rows(Lines& lines, std::size_t width, std::size_t components) {
        std::vector<double> values(components * positions_.size(), NAN);
        std::size_t next = 0;
        std::size_t end = 0;
        do {
            const Line& line = lines.line();
            if (fixed_field(line.text, 0, 3) == "-1") {
                if (next < end) break;
                // The solver leaves out of the mesh the elements that only a later step adds.
                const auto node = node_indices_.find(id_at(line, 3, width));
                if (node == node_indices_.end()) continue;
                has_results_[node->second] = true;
                next = node->second * components;
                end = next + components;
            }
            for (std::string_view rest = fixed_field(line.text, 3 + width, line.text.size());
                 !rest.empty() && next < end;) {
                const std::string_view word = take_packed_number(rest);
                const std::optional<double> number = parse_number(word);
                if (!number) throw not_a_number(word).at(line.locate(word));
                values[next++] = *number;
            }
        } while (next_record(lines));
        if (next < end) throw lines.line().error("the row before this one has too few numbers");
        return values;
    }

    const geometry::WantedFields& wanted_;
    CellMesh geometry_;
    geometry::ConnectivityBuilder mesh_;
    std::vector<Vec3> positions_;
    std::vector<std::int64_t> ids_;
    std::unordered_map<std::int64_t, MeshIndex> node_indices_;
    std::map<std::string, std::string> materials_;
    std::vector<std::string> names_;
    std::vector<float> parts_;
    std::vector<bool> has_results_;  ///< For each node.
};

}  // namespace

CellMesh read_frd(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    FrdReader reader(wanted);
    reader.read({std::string_view(bytes).substr(0, extent.header_length), extent.path});
    reader.read({std::string_view(bytes).substr(extent.header_length), extent.path, extent.first_line});
    return reader.finish(extent.context == frd_fewer_nodes);
}

}  // namespace oscar::formats
