#include "geometry/meshes/cell_runs.hpp"

#include "base/for_each_block.hpp"

namespace oscar::geometry {

struct CellRuns::Lists {
    Buffer<std::uint8_t> types;
    Buffer<MeshOffset> offsets;
    Buffer<MeshIndex> corners;
    Buffer<MeshOffset> face_offsets;
    Buffer<MeshIndex> faces;
};

void CellRuns::add_uniform(std::uint8_t type, std::size_t count, std::size_t width, FillCorners fill) {
    if (count == 0) return;
    runs_.push_back({.start = end_, .count = count, .width = width, .type = type, .fill = std::move(fill)});
    end_ = {end_.cell + count, end_.corner + count * width, end_.face};
}

void CellRuns::add(const SharedCells& cells, std::span<const MeshIndex> new_indices) {
    if (cells.is_grid()) {
        const auto fill = [cells, new_indices](std::size_t cell, std::span<MeshIndex> corners) {
            std::array<MeshIndex, 8> scratch{};
            for (auto corner = corners.begin(); corner != corners.end(); ++cell) {
                for (const MeshIndex point : cells.grid_corners(cell, scratch))
                    *corner++ = new_indices.empty() ? point : new_indices[point];
            }
        };
        return add_uniform(cells.grid_type(), cells.grid_cells(), node_count_of(cells.grid_type()), fill);
    }
    if (cells.types.empty()) return;
    runs_.push_back({.start = end_, .count = cells.types.size(), .lists = cells, .new_indices = new_indices});
    end_ = {end_.cell + cells.types.size(), end_.corner + cells.corners.size(),
            end_.face + cells.faces.size()};
}

void CellRuns::write_uniform(const Run& run, Lists& all) {
    constexpr std::size_t block_size =
        1 << 12;  // so that its corners stay in the cache while they are worked on
    const auto write_block = [&](Block block) {
        std::fill_n(&all.types[run.start.cell + block.begin], block.size(), run.type);
        for (std::size_t cell = block.begin; cell < block.end; ++cell)
            all.offsets[run.start.cell + cell] = static_cast<MeshOffset>(run.start.corner + cell * run.width);
        run.fill(block.begin,
                 std::span(all.corners)
                     .subspan(run.start.corner + block.begin * run.width, block.size() * run.width));
    };
    for_each_block(run.count, write_block, block_size);
}

void CellRuns::write_listed(const Run& run, Lists& all) {
    const SharedCells& own = run.lists;
    MeshIndex* const corners = all.corners.data() + run.start.corner;
    for_each_block(run.count, [&](Block block) {
        std::copy_n(&own.types[block.begin], block.size(), &all.types[run.start.cell + block.begin]);
        for (std::size_t cell = block.begin; cell < block.end; ++cell)
            all.offsets[run.start.cell + cell] =
                static_cast<MeshOffset>(run.start.corner) + own.offsets[cell];
        for (MeshOffset at = own.offsets[block.begin]; at < own.offsets[block.end]; ++at)
            corners[at] = run.new_indices.empty() ? own.corners[at] : run.new_indices[own.corners[at]];
    });
}

void CellRuns::write_faces(const Run& run, Lists& all) {
    const SharedCells& own = run.lists;
    MeshIndex* const faces = all.faces.data() + run.start.face;
    MeshIndex* const corners = all.corners.data() + run.start.corner;
    for_each_item(own.faces.size(), [&](std::size_t at) { faces[at] = own.faces[at]; });
    for_each_item(run.count, [&](std::size_t cell) {
        const bool is_polyhedron = !own.face_offsets.empty() && own.types[cell] == polyhedron_cell;
        all.face_offsets[run.start.cell + cell] =
            is_polyhedron ? static_cast<MeshOffset>(run.start.face) + own.face_offsets[cell] : -1;
        if (!is_polyhedron || run.new_indices.empty()) return;
        own.for_each_face_of_polyhedron(cell, [&](std::span<const MeshIndex> face) {
            for (const MeshIndex& point : face) faces[&point - own.faces.data()] = run.new_indices[point];
        });
        std::sort(corners + own.offsets[cell], corners + own.offsets[cell + 1]);
    });
}

SharedCells CellRuns::finish() const {
    require_indexable(end_.cell);
    if (runs_.size() == 1 && !runs_[0].fill && runs_[0].new_indices.empty()) return runs_[0].lists;
    Lists all{Buffer<std::uint8_t>(end_.cell), Buffer<MeshOffset>(end_.cell + 1),
              Buffer<MeshIndex>(end_.corner), Buffer<MeshOffset>(end_.face > 0 ? end_.cell : 0),
              Buffer<MeshIndex>(end_.face)};
    all.offsets.back() = std::ssize(all.corners);
    for_each_index(runs_.size(), [&](std::size_t index) {
        const Run& run = runs_[index];
        (run.fill ? write_uniform : write_listed)(run, all);
        if (end_.face > 0) write_faces(run, all);
    });
    return {.types = std::move(all.types),
            .offsets = std::move(all.offsets),
            .corners = std::move(all.corners),
            .face_offsets = std::move(all.face_offsets),
            .faces = std::move(all.faces)};
}

}  // namespace oscar::geometry
