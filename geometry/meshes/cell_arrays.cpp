#include "geometry/meshes/cell_arrays.hpp"

#include "base/error.hpp"

namespace oscar::geometry {
namespace {

void for_each_listed_cell(const Connectivity& mesh, std::span<const std::uint32_t> cells, Block block,
                          const auto& visit) {
    for (std::size_t i = block.begin; i < block.end;) {
        const std::size_t first = cells[i];
        std::size_t end = first + 1;
        for (++i; i < block.end && cells[i] == end; ++i) ++end;
        for_each_cell(mesh, {first, end, block.number}, visit);
    }
}

}  // namespace

CellArrays::CellArrays(const CellCounts& total) {
    if (total.cells > INT32_MAX) throw Error("the result would have more than 2,147 million cells");
    types_.resize(total.cells);
    offsets_.resize(total.cells + 1);
    offsets_[0] = 0;
    corners_.resize(total.corners);
    face_offsets_.resize(total.faces > 0 ? total.cells : 0);
    faces_.resize(total.faces);
}

CellLists<SharedArray> CellArrays::finish() {
    return {.types = std::move(types_),
            .offsets = std::move(offsets_),
            .corners = std::move(corners_),
            .face_offsets = std::move(face_offsets_),
            .faces = std::move(faces_)};
}

WholeCells::WholeCells(const Connectivity& mesh, std::span<const std::uint32_t> cells)
    : mesh_(mesh), cells_(cells) {
    std::atomic<std::uint8_t> dimensions = 0;
    starts_ = map_blocks(cells.size(), [&](Block block) {
        CellCounts counts;
        unsigned own = mesh.is_grid() ? mesh.dimensions : 0;
        for_each_listed_cell(mesh, cells, block, [&](std::size_t cell, CornerList corners) {
            counts += {1, corners.size(), mesh.faces.empty() ? 0 : face_stream_of(mesh, cell).size()};
            if (!mesh.is_grid()) own |= dimension_bit(mesh.types[cell]);
        });
        dimensions |= own;
        return counts;
    });
    total_ = sizes_to_starts(starts_);
    dimensions_ = dimensions;
}

void WholeCells::write(CellArrays& arrays, const Subset& points) const {
    const auto new_index = [&](MeshIndex point) { return points.index_of(point); };
    for_each_block(cells_.size(), [&](Block block) {
        CellCounts at = starts_[block.number];
        const std::uint8_t grid_type = mesh_.is_grid() ? mesh_.grid_type() : 0;
        for_each_listed_cell(mesh_, cells_, block, [&](std::size_t cell, CornerList corners) {
            if (grid_type != 0) return arrays.write(at, grid_type, corners, {}, new_index);
            arrays.write(at, mesh_.types[cell], corners, face_stream_of(mesh_, cell), new_index);
        });
    });
}

void mark_points_of(const Connectivity& mesh, std::span<const std::uint32_t> cells, Marks& points) {
    const auto mark = [&](CornerList corners) {
        for (const MeshIndex point : corners) points.set(point);
    };
    for_each_block(cells.size(), [&](Block block) {
        for_each_listed_cell(mesh, cells, block, [&](std::size_t cell, CornerList corners) {
            mark(corners);
            // A file may give faces a point that is not among the corners.
            if (!mesh.faces.empty() && mesh.types[cell] == polyhedron_cell)
                mesh.for_each_face_of_polyhedron(cell, mark);
        });
    });
}

}  // namespace oscar::geometry
