#include "formats/fields/calculix/frd_mesh.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/fields/calculix/frd_blocks.hpp"
#include "formats/fields/common/cell_lists.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/text/packed_numbers.hpp"
#include "geometry/meshes/join_meshes.hpp"

namespace oscar::formats {
namespace {

const ElementShape& shape_numbered(const Line& line, std::size_t column) {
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
    const std::int64_t number = frd_id_at(line, column, 5);
    if (number >= 1 && number <= std::ssize(shapes)) return shapes[number - 1];
    const std::string_view word = fixed_field(line.text, column, 5);
    throw line.error(fmt::format("elements of the type {} are not known", word), word);
}

struct FrdMeshBlock {
    FrdBlock records;
    std::size_t id_width;
};

/// What `read` makes of each chunk of the blocks, in order.
template <class Chunk>
std::vector<Chunk> read_chunks(const std::vector<FrdMeshBlock>& blocks, const auto& read) {
    std::vector<Chunk> chunks;
    for (const FrdMeshBlock& block : blocks) {
        const std::size_t first = chunks.size();
        chunks.resize(first + block.records.chunk_count());
        block.records.for_each_chunk(
            [&](std::size_t i, FrdRecords& records) { chunks[first + i] = read(records, block.id_width); });
    }
    return chunks;
}

struct NodeChunk {
    std::vector<std::int64_t> ids;
    std::vector<Vec3> positions;
};

NodeChunk read_node_records(FrdRecords& records, std::size_t width) {
    NodeChunk nodes;
    while (records.next()) {
        const Line& line = records.line();
        nodes.ids.push_back(frd_id_at(line, 3, width));
        std::string_view rest = line.text.substr(std::min(3 + width, line.text.size()));
        Vec3& position = nodes.positions.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
            std::string_view after = rest;
            if (take_plain_number(after, position[axis]) && std::isfinite(position[axis])) {
                rest = after;
            } else {
                position[axis] = line.number_in(take_packed_number(rest));
            }
        }
    }
    return nodes;
}

CellMesh points_of_nodes(const std::vector<NodeChunk>& chunks) {
    std::vector<std::size_t> firsts{0};
    for (const NodeChunk& chunk : chunks) firsts.push_back(firsts.back() + chunk.ids.size());
    geometry::require_indexable(firsts.back());
    Buffer<std::int64_t> ids(firsts.back());
    Buffer<Vec3> positions(firsts.back());
    for_each_index(chunks.size(), [&](std::size_t i) {
        std::ranges::copy(chunks[i].ids, ids.data() + firsts[i]);
        std::ranges::copy(chunks[i].positions, positions.data() + firsts[i]);
    });
    CellMesh mesh{.ids = std::move(ids)};
    mesh.set_packed_points(
        {reinterpret_cast<const char*>(positions.data()), positions.size() * sizeof(Vec3)});
    return mesh;
}

struct ElementChunk {
    geometry::SharedCells cells;
    /// The number of each material as the file spells it, and the first element of a run that has it.
    std::vector<std::pair<std::string, std::size_t>> materials;
};

void append_nodes_of_line(const Line& line, std::size_t width, const FrdMesh& mesh,
                          std::vector<MeshIndex>& nodes) {
    // An id stands at the right of its columns.
    const auto is_filled = [&](std::size_t at) {
        return (at + width <= line.text.size() && is_digit(line.text[at + width - 1])) ||
               !fixed_field(line.text, at, width).empty();
    };
    for (std::size_t at = 3; is_filled(at); at += width) {
        nodes.push_back(mesh.point_of(frd_id_at(line, at, width)));
        if (nodes.back() < 0) throw line.error("there is no such node", fixed_field(line.text, at, width));
    }
}

ElementChunk read_element_records(FrdRecords& records, std::size_t width, const FrdMesh& mesh) {
    ElementChunk chunk;
    geometry::ConnectivityBuilder cells;
    std::vector<MeshIndex> nodes;
    while (records.next()) {
        const ElementShape& shape = shape_numbered(records.line(), 3 + width);
        const std::string_view material = fixed_field(records.line().text, 13 + width, 5);
        if (chunk.materials.empty() || chunk.materials.back().first != material)
            chunk.materials.emplace_back(material, cells.types.size());
        for (nodes.clear(); nodes.size() < node_count_of(shape.type);) {
            if (!records.next() || records.key() != "-2")
                throw records.line().error("the element before this line has too few nodes");
            append_nodes_of_line(records.line(), width, mesh, nodes);
        }
        cells.add_cell(shape.type, nodes);
        const std::span added = std::span(cells.corners).last(nodes.size());
        for (std::size_t i = 0; i < shape.order.size(); ++i) added[i] = nodes[shape.order[i]];
    }
    chunk.cells = std::move(cells).shared();
    return chunk;
}

void name_materials(CellMesh& mesh, const std::vector<ElementChunk>& chunks,
                    const std::map<std::string, std::string>& given) {
    std::vector<std::string> names;
    std::map<std::string, float> indices;  // by number
    std::vector<std::size_t> firsts{0};
    for (const ElementChunk& chunk : chunks) {
        firsts.push_back(firsts.back() + chunk.cells.types.size());
        for (const auto& [number, first] : chunk.materials) {
            if (indices.contains(number)) continue;
            const std::string name = given.contains(number) ? given.at(number) : "material " + number;
            const auto index = std::ranges::find(names, name) - names.begin();
            if (index == std::ssize(names)) names.push_back(name);
            indices[number] = static_cast<float>(index);
        }
    }
    if (names.size() < 2) return;
    Buffer<float> values(firsts.back());
    for_each_index(chunks.size(), [&](std::size_t i) {
        float* end = values.data() + firsts[i + 1];
        for (auto run = chunks[i].materials.rbegin(); run != chunks[i].materials.rend(); ++run) {
            float* const begin = values.data() + firsts[i] + run->second;
            std::fill(begin, std::exchange(end, begin), indices.at(run->first));
        }
    });
    mesh.fields = {Field::of(geometry::part_field, std::move(values), 1, true)};
    mesh.fields[0].info.categories = std::move(names);
}

}  // namespace

FrdMesh::FrdMesh(Lines lines) {
    std::map<std::string, std::string> materials;
    std::map<std::string_view, std::vector<FrdMeshBlock>> blocks;
    while (lines.next()) {
        const Line line = lines.line();
        if (fixed_field(line.text, 0, 9) == "1UMAT")
            materials[std::string(fixed_field(line.text, 9, 5))] = fixed_field(line.text, 14, 58);
        const std::string_view key = fixed_field(line.text, 0, 6);
        if (key != "2C" && key != "3C") continue;
        const FrdBlockHead head = FrdBlockHead::of(line);
        next_frd_record(lines);
        blocks[key == "2C" ? "nodes" : "elements"].push_back({FrdBlock(lines, head.count), head.id_width});
    }
    shape_ = points_of_nodes(read_chunks<NodeChunk>(blocks["nodes"], read_node_records));
    index_ids();
    const auto chunks = read_chunks<ElementChunk>(
        blocks["elements"],
        [&](FrdRecords& records, std::size_t width) { return read_element_records(records, width, *this); });
    geometry::CellRuns runs;
    for (const ElementChunk& chunk : chunks) runs.add(chunk.cells);
    if (runs.cell_count() == 0) throw Error("this file has no elements");
    geometry::set_shared_cells(shape_, runs.finish());
    name_materials(shape_, chunks, materials);
}

void FrdMesh::index_ids() {
    const SharedArray<std::int64_t>& ids = shape_.ids;
    has_consecutive_ids_ =
        !any_item(ids.size(), [&](std::size_t i) { return std::cmp_not_equal(ids[i] - ids[0], i); });
    if (has_consecutive_ids_) return;
    by_id_ = geometry::IndexTable(ids.size());
    const std::size_t last = ids.size() - 1;
    for_each_item(ids.size(), [&](std::size_t i) {
        by_id_.add(ids[i], static_cast<MeshIndex>(last - i),
                   [&](MeshIndex other) { return ids[last - other] == ids[i]; });
    });
}

MeshIndex FrdMesh::point_of(std::int64_t id) const {
    const SharedArray<std::int64_t>& ids = shape_.ids;
    if (has_consecutive_ids_)
        return !ids.empty() && id >= ids[0] && id <= ids.back() ? static_cast<MeshIndex>(id - ids[0]) : -1;
    const auto last = static_cast<MeshIndex>(ids.size() - 1);
    const MeshIndex found = by_id_.find(id, [&](MeshIndex other) { return ids[last - other] == id; });
    return found >= 0 ? last - found : -1;
}

}  // namespace oscar::formats
