#include "formats/fields/common/cell_lists.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/for_each_block.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t polyhedra_in_block = 1 << 11;

Error invalid_faces_error() {
    return Error("this mesh is damaged: the faces of its polyhedra make no sense");
}

void check_face_stream(std::span<const MeshIndex> stream) {
    std::size_t at = 1;
    MeshIndex faces = 0;
    for (; at < stream.size() && stream[at] >= 0; at += 1 + static_cast<std::size_t>(stream[at])) ++faces;
    if (at != stream.size() || faces != stream[0]) throw invalid_faces_error();
}

/// Turns sizes, which start at index 1, into offsets.
void add_up_sizes(Buffer<MeshOffset>& offsets) {
    offsets[0] = 0;
    std::vector<MeshOffset> before = map_blocks(offsets.size(), [&](Block block) {
        return std::reduce(offsets.data() + block.begin, offsets.data() + block.end);
    });
    std::exclusive_scan(before.begin(), before.end(), before.begin(), MeshOffset{0});
    for_each_block(offsets.size(), [&](Block block) {
        MeshOffset sum = before[block.number];
        for (std::size_t i = block.begin; i < block.end; ++i) offsets[i] = sum += offsets[i];
    });
}

/// Gives each polyhedron its faces, and the corners that they have.
geometry::SharedCells with_polyhedra(SharedArray<std::uint8_t> types, const IndexLists& points,
                                     const IndexLists& streams) {
    Buffer<MeshOffset> offsets(types.size() + 1);
    Buffer<MeshOffset> face_offsets(types.size());
    const auto find_corners = [&](Block block) {
        std::vector<MeshIndex> found;
        for (std::size_t cell = block.begin; cell < block.end; ++cell) {
            const std::ptrdiff_t before = std::ssize(found);
            if (types[cell] == polyhedron_cell) {
                check_face_stream(streams.at(cell));
                geometry::append_corners_of_polyhedron(streams.at(cell), found);
            } else {
                found.insert(found.end(), points.at(cell).begin(), points.at(cell).end());
            }
            face_offsets[cell] = types[cell] == polyhedron_cell ? streams.offsets()[cell] : -1;
            offsets[cell + 1] = std::ssize(found) - before;
        }
        found.shrink_to_fit();
        return found;
    };
    const auto blocks = map_blocks(types.size(), find_corners, polyhedra_in_block);
    add_up_sizes(offsets);
    Buffer<MeshIndex> corners(offsets.back());
    for_each_index(blocks.size(), [&](std::size_t i) {
        std::ranges::copy(blocks[i], corners.data() + offsets[i * polyhedra_in_block]);
    });
    return {.types = std::move(types),
            .offsets = std::move(offsets),
            .corners = std::move(corners),
            .face_offsets = std::move(face_offsets),
            .faces = streams.items()};
}

geometry::SharedCells typed_cells(const IndexLists& points, const IndexLists& streams, const auto& type_of) {
    Buffer<std::uint8_t> types(points.size());
    for_each_item(types.size(), [&](std::size_t cell) { types[cell] = type_of(cell); });
    if (any_item(types.size(), [&](std::size_t cell) { return types[cell] == polyhedron_cell; }))
        return with_polyhedra(std::move(types), points, streams);
    return {.types = std::move(types), .offsets = points.offsets(), .corners = points.items()};
}

}  // namespace

IndexLists::IndexLists(SharedArray<MeshOffset> offsets, SharedArray<MeshIndex> items)
    : items_(std::move(items)) {
    if (!offsets.empty()) offsets_ = std::move(offsets);
    if (offsets_[0] != 0 || offsets_.back() != std::ssize(items_) ||
        any_item(size(), [&](std::size_t list) { return offsets_[list] > offsets_[list + 1]; }))
        throw Error("this mesh is damaged: its offsets do not fit its lists of cells");
}

std::span<const MeshIndex> IndexLists::at(std::size_t list) const {
    if (list >= size()) throw invalid_faces_error();
    return {items_.data() + offsets_[list], items_.data() + offsets_[list + 1]};
}

SharedArray<MeshOffset> offsets_of_sizes(std::span<const MeshIndex> sizes) {
    Buffer<MeshOffset> offsets(sizes.size() + 1);
    for_each_item(sizes.size(), [&](std::size_t i) { offsets[i + 1] = sizes[i]; });
    add_up_sizes(offsets);
    return offsets;
}

IndexLists face_streams(const IndexLists& faces_of_cells, const IndexLists& points_of_faces) {
    Buffer<MeshOffset> offsets(faces_of_cells.size() + 1);
    const auto measure = [&](std::size_t cell) {
        MeshOffset size = 1;
        for (const MeshIndex face : faces_of_cells.at(cell)) size += 1 + std::ssize(points_of_faces.at(face));
        if (size > INT32_MAX) throw invalid_faces_error();
        offsets[cell + 1] = size;
    };
    for_each_item(faces_of_cells.size(), measure, polyhedra_in_block);
    add_up_sizes(offsets);
    // A face is between two cells at most, and this leaves room to spare.
    if (std::cmp_greater(offsets.back(), faces_of_cells.size() + faces_of_cells.items().size() +
                                             4 * points_of_faces.items().size()))
        throw invalid_faces_error();
    Buffer<MeshIndex> streams(offsets.back());
    const auto write = [&](std::size_t cell) {
        MeshIndex* next = &streams[offsets[cell]];
        *next++ = static_cast<MeshIndex>(faces_of_cells.at(cell).size());
        for (const MeshIndex face : faces_of_cells.at(cell)) {
            const std::span<const MeshIndex> points = points_of_faces.at(face);
            *next++ = static_cast<MeshIndex>(points.size());
            for (const MeshIndex point : points) *next++ = point;
        }
    };
    for_each_item(faces_of_cells.size(), write, polyhedra_in_block);
    return {std::move(offsets), std::move(streams)};
}

geometry::SharedCells listed_cells(std::span<const MeshIndex> types, const IndexLists& points,
                                   const IndexLists& streams) {
    if (types.size() != points.size())
        throw Error(fmt::format("this mesh is cut short or damaged: it has {} cells, and the types of {}",
                                points.size(), types.size()));
    return typed_cells(points, streams, [&](std::size_t cell) {
        if (types[cell] < 0 || types[cell] > UINT8_MAX)
            throw Error(fmt::format("this mesh is damaged: cell {} has the type {}", cell, types[cell]));
        return static_cast<std::uint8_t>(types[cell]);
    });
}

geometry::SharedCells cells_of_type(CellType type, const IndexLists& lists) {
    return typed_cells(lists, lists, [type](std::size_t /*cell*/) { return type; });
}

void add_elements(geometry::CellRuns& runs, const ElementShape& shape, std::size_t count, std::size_t width,
                  const std::function<void(std::size_t, std::span<MeshIndex>)>& copy_nodes) {
    const std::size_t used = node_count_of(shape.type);
    runs.add_uniform(shape.type, count, used, [=](std::size_t first, std::span<MeshIndex> corners) {
        if (shape.order.empty() && used == width) return copy_nodes(first * width, corners);
        Buffer<MeshIndex> nodes(corners.size() / used * width);
        copy_nodes(first * width, nodes);
        for (std::size_t cell = 0; cell * used < corners.size(); ++cell) {
            for (std::size_t i = 0; i < used; ++i)
                corners[cell * used + i] = nodes[cell * width + (shape.order.empty() ? i : shape.order[i])];
        }
    });
}

void renumber_old_hexahedra(geometry::SharedCells& cells) {
    constexpr std::uint8_t lagrange_hexahedron = 72;
    if (!any_item(cells.types.size(),
                  [&](std::size_t cell) { return cells.types[cell] == lagrange_hexahedron; }))
        return;
    Buffer<MeshIndex> corners(cells.corners.size());
    for_each_item(cells.types.size(), [&](std::size_t cell) {
        const std::int64_t count = cells.offsets[cell + 1] - cells.offsets[cell];
        MeshIndex* const own = corners.data() + cells.offsets[cell];
        std::copy_n(cells.corners.data() + cells.offsets[cell], count, own);
        const std::int64_t side = std::lround(std::cbrt(count));
        if (cells.types[cell] != lagrange_hexahedron || side < 2 || side * side * side != count) return;
        const std::int64_t on_edge = side - 2;
        MeshIndex* const first = own + 8 + 10 * on_edge;
        std::swap_ranges(first, first + on_edge, first + on_edge);
    });
    cells.corners = std::move(corners);
}

geometry::SharedCells poly_data_cells(CellType type, const IndexLists& points) {
    return typed_cells(points, {}, [&](std::size_t cell) {
        const MeshOffset sides =
            type == polygon_cell ? points.offsets()[cell + 1] - points.offsets()[cell] : 0;
        return sides == 3 ? triangle_cell : (sides == 4 ? quad_cell : type);
    });
}

}  // namespace oscar::formats
