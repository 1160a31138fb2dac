#include <fmt/core.h>

#include <algorithm>

#include "base/archive.hpp"
#include "base/for_each_block.hpp"
#include "formats/fields/common/field_request.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/part_memo.hpp"
#include "formats/fields/ensight/ensight_geometry.hpp"
#include "geometry/meshes/cell_operations.hpp"

namespace oscar::formats {
namespace {

/// Limits the points allocated for uniform grids, whose stated size no stored data confirms.
constexpr std::size_t max_lattice_points = 20'000'000;

void leave_undefined(std::span<float> values) {
    for_each_item(values.size(), [&](std::size_t i) { values[i] = NAN; });
}

/// Reads the numbers of `count` items, which are stored component by component.
void read_rows(EnsightStream& input, std::size_t width, float undefined, std::span<float> values) {
    constexpr std::array<std::size_t, 6> symmetric{0, 1, 2, 3, 5, 4};  // the file has xz before yz
    const std::size_t count = values.size() / width;
    const StoredArray numbers = input.floats(values.size());
    std::vector<StoredComponent> components(width);
    for (std::size_t c = 0; c < width; ++c)
        components[width == 6 ? symmetric[c] : c].numbers = numbers.slice(c * count, count);
    interleave<float>(components, values, undefined);
}

/// Reads the values of one section.
void read_values(EnsightStream& input, const std::string& head, std::size_t width, std::span<float> values) {
    const float undefined = head.ends_with("undef") ? input.floats(1).all<float>()[0] : NAN;
    if (!head.ends_with("partial")) return read_rows(input, width, undefined, values);
    const Buffer<MeshIndex> indices = input.integers(input.count()).all<MeshIndex>();
    Buffer<float> given(indices.size() * width);
    read_rows(input, width, undefined, given);
    leave_undefined(values);
    for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::size_t item = static_cast<std::size_t>(indices[i]) - 1;
        if (item >= values.size() / width)
            throw input.parse_error("a value before this is for no node or element");
        std::copy_n(&given[i * width], width, &values[item * width]);
    }
}

Field read_values_of_part(EnsightStream& input, const EnsightRole& role, const EnsightPart& part) {
    using Section = EnsightPart::Section;
    const std::size_t count = role.on_cells ? part.geometry.cells->cell_count() : part.geometry.point_count();
    // A uniform grid's size is not otherwise checked against the size of any file.
    if (part.geometry.cells->is_lattice && count > max_lattice_points)
        input.require_remaining(role.width * count);
    Buffer<float> values(role.width * count);
    if (input.at_end() && !values.empty()) throw input.parse_error("this file is cut short");
    const auto values_of = [&](const Section& section) {
        return std::span(values).subspan(section.first * role.width, section.count * role.width);
    };
    std::vector<Section> left = role.on_cells ? part.sections : std::vector<Section>{{"", 0, count}};
    while (!input.at_end() && !input.peek().starts_with("part")) {
        const std::string head = input.line();
        const auto section = std::ranges::find_if(left, [&](const Section& one) {
            return !role.on_cells || head.substr(0, head.find(' ')) == one.type;
        });
        if (section == left.end())
            throw input.parse_error(fmt::format("the geometry of this part has no `{:.40}`", head));
        read_values(input, head, role.width, values_of(*section));
        left.erase(section);
    }
    for (const Section& section : left) leave_undefined(values_of(section));
    return Field::of(role.name, std::move(values), role.width, role.on_cells);
}

void read_variable(EnsightStream input, const EnsightRole& role, const EnsightGeometry& geometry,
                   std::map<int, CellMesh>& meshes) {
    input.skip_preamble();
    do {
        if (!input.line().starts_with("part")) throw input.parse_error("`part` should stand before this");
        const auto found = geometry.parts.find(input.part_number());
        if (found == geometry.parts.end()) throw input.parse_error("the geometry has no such part");
        meshes[found->first].fields.push_back(read_values_of_part(input, role, found->second));
    } while (!input.at_end());
}

/// Each part keeps its own nodes, since parts may number them alike.
CellMesh joined_parts(std::vector<CellMesh> parts, const PartMemo& memo, const Digest& geometry_key) {
    std::vector<SharedArray<std::int64_t>> own_ids;
    std::size_t in_lattices = 0;
    for (CellMesh& part : parts) {
        own_ids.push_back(std::exchange(part.ids, {}));
        if (part.cells->is_lattice) in_lattices += part.point_count();
    }
    if (in_lattices > max_lattice_points)
        throw Error("even grids may have 20 million points at most, where there are several parts");
    CellMesh whole = memo.joined(parts);
    const auto join_ids = [&] {
        std::vector<std::size_t> firsts{0};
        for (const SharedArray<std::int64_t>& ids : own_ids) firsts.push_back(firsts.back() + ids.size());
        if (firsts.back() != whole.point_count()) return SharedArray<std::int64_t>();
        Buffer<std::int64_t> all(firsts.back());
        for_each_index(own_ids.size(), [&](std::size_t part) {
            for_each_item(own_ids[part].size(),
                          [&](std::size_t i) { all[firsts[part] + i] = own_ids[part][i]; });
        });
        return SharedArray<std::int64_t>(std::move(all));
    };
    whole.ids = *memo.get("ids", geometry_key, join_ids);
    return whole;
}

}  // namespace

CellMesh read_ensight(const Extent& extent, std::string_view /*bytes*/,
                      const geometry::WantedFields& wanted) {
    const bool is_binary = extent.context == "binary";
    const PartMemo memo(extent);
    const Digest key = hash_of(extent.companions.at(0).hash, is_binary);
    const auto model =
        memo.get("geometry", key, [&] { return EnsightGeometry::read({extent.companions[0], is_binary}); });
    std::map<int, CellMesh> meshes;
    for (const auto& [number, part] : model->parts) meshes[number] = part.geometry;
    for (const Companion& source : std::span(extent.companions).subspan(1)) {
        const auto role = from_bytes<EnsightRole>(source.role);
        if (is_wanted(wanted, role.name) || (extent.lists_unread_fields && role.may_be_cut_short)) {
            read_variable({source, is_binary}, role, *model, meshes);
        } else if (extent.lists_unread_fields) {
            list_unread(meshes.begin()->second, role.name, role.width, role.on_cells);
        }
    }
    std::vector<CellMesh> shown;
    for (auto& [number, mesh] : meshes) {
        const std::vector<char>& is_shown = model->parts.at(number).is_shown;
        const auto drop = [&](const CellMesh& all) { return geometry::only_cells(all, is_shown); };
        shown.push_back(is_shown.empty()
                            ? std::move(mesh)
                            : memo.of_piece(shown.size()).with_cells_dropped(std::move(mesh), key, drop));
    }
    return shown.size() == 1 ? shown[0] : joined_parts(std::move(shown), memo, key);
}

}  // namespace oscar::formats
