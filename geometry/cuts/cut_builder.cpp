#include "geometry/cuts/cut_builder.hpp"

#include <bit>

#include "base/error.hpp"

namespace oscar::geometry {
namespace {

/// An edge of a chunk, and where its number goes.
struct EdgeRequest {
    CutEdge edge;
    MeshIndex* number;
};

/// A cell that has shrunk to nothing leaves edges that are not in use.
void drop_unused_edges(CutChunk& chunk) {
    std::vector<char> is_used(chunk.edges.size());
    chunk.cells.for_each_corner([&](MeshIndex corner) {
        if (corner >= 0) is_used[corner] = 1;
    });
    for (std::size_t i = 0; i < is_used.size(); ++i)
        chunk.edges[i].below = is_used[i] != 0 ? chunk.edges[i].below : -1;
}

/// Gives what `CellMesh::point_at` does, but for a lattice from a table for each axis.
class PointPositions {
public:
    explicit PointPositions(const CellMesh& mesh) : points_(mesh.points.data()) {
        for (unsigned axis = 0; axis < 3 && mesh.cells->is_lattice; ++axis) {
            const Vec3 edge = points_[1U << axis] - points_[0];
            const MeshIndex side = mesh.cells->grid[axis];
            for (MeshIndex i = 0; i < side; ++i)
                offsets_[axis].push_back(edge * (i / std::max(side - 1.0, 1.0)));
        }
    }

    Vec3f operator[](std::uint32_t point) const {
        if (offsets_[0].empty()) return points_[point];
        const auto columns = static_cast<std::uint32_t>(offsets_[0].size());
        const auto rows = static_cast<std::uint32_t>(offsets_[1].size());
        return Vec3(points_[0]) + offsets_[0][point % columns] + offsets_[1][point / columns % rows] +
               offsets_[2][point / columns / rows];
    }

private:
    const Vec3f* points_;
    std::array<std::vector<Vec3>, 3> offsets_;
};

}  // namespace

void CutBuilder::add(std::vector<CutChunk> chunks, const HeightAt& height_at) {
    std::erase_if(chunks, [](const CutChunk& chunk) { return chunk.cells.counts().cells == 0; });
    // Edges are grouped by ranges of the old points, so that new points are in much the same order as those.
    const unsigned shift = std::max<unsigned>(std::bit_width(mesh_.point_count() / 256), 14);
    const std::size_t group_count = (mesh_.point_count() >> shift) + 1;
    const auto group_of = [shift](const CutEdge& edge) {
        return static_cast<std::size_t>(edge.below) >> shift;
    };
    std::vector<Buffer<MeshIndex>> numbers(chunks.size());
    for_each_index(chunks.size(), [&](std::size_t c) {
        drop_unused_edges(chunks[c]);
        numbers[c].resize(chunks[c].edges.size());
    });
    const auto for_each_request = [&](std::size_t c, const auto& visit) {
        for (std::size_t i = 0; i < chunks[c].edges.size(); ++i) {
            const CutEdge& edge = chunks[c].edges[i];
            if (edge.below >= 0) visit(group_of(edge), EdgeRequest{edge, &numbers[c][i]});
        }
    };
    Buckets<EdgeRequest> requests = bucketed<EdgeRequest>(chunks.size(), group_count, for_each_request);
    groups_.resize(groups_.size() + group_count);
    const std::span<EdgeGroup> groups = std::span(groups_).last(group_count);
    for_each_index(group_count, [&](std::size_t group) {
        EdgeNumbering numbering;
        for (const EdgeRequest& request : requests[group])
            *request.number = numbering.number_of(request.edge);
        groups[group] = {numbering.edges(), height_at};
    });
    for (EdgeGroup& group : groups)
        group.first = std::exchange(edge_count_, edge_count_ + group.edges.size());
    if (edge_count_ + mesh_.point_count() > INT32_MAX)
        throw Error("a mesh and its cut may have 2,147 million points at most");
    for_each_index(chunks.size(), [&](std::size_t c) {
        for_each_request(c, [&](std::size_t group, const EdgeRequest& request) {
            *request.number += static_cast<MeshIndex>(groups[group].first);
        });
    });
    for (std::size_t c = 0; c < chunks.size(); ++c)
        chunks_.push_back({std::move(chunks[c].cells), std::move(numbers[c])});
}

void CutBuilder::add_points(Cut& cut) const {
    const std::size_t kept = cut.kept_points.size();
    Buffer<Vec3f> points(kept + edge_count_);
    Buffer<EdgePoint> on_edges(edge_count_);
    const PointPositions old(mesh_);
    for_each_item(kept, [&](std::size_t i) { points[i] = old[cut.kept_points[i]]; });
    for_each_index(groups_.size(), [&](std::size_t number) {
        const EdgeGroup& group = groups_[number];
        for (std::size_t at = group.first; const CutEdge& edge : group.edges) {
            const double weight = cut_weight(edge, group.height_at);
            const Vec3 from = old[edge.below];
            points[kept + at] = from + (Vec3(old[edge.above]) - from) * weight;
            on_edges[at++] = {static_cast<std::uint32_t>(edge.below), static_cast<std::uint32_t>(edge.above),
                              static_cast<float>(weight)};
        }
    });
    cut.points = std::move(points);
    cut.edge_points = std::move(on_edges);
}

Cut CutBuilder::finish(std::span<const std::uint32_t> whole_cells, const Subset* kept_points) {
    const WholeCells whole(*mesh_.cells, whole_cells);
    std::vector<CellCounts> starts{whole.counts()};
    std::uint8_t dimensions = whole.dimensions();
    for (const NumberedChunk& chunk : chunks_) {
        starts.push_back(chunk.cells.counts());
        dimensions |= chunk.cells.dimensions();
    }
    const CellCounts total = sizes_to_starts(starts);
    if (total.cells == 0) return {};
    Cut cut{.kept_points = kept_points != nullptr ? kept_points->items() : SharedArray<std::uint32_t>()};
    add_points(cut);
    groups_.clear();

    CellArrays arrays(total);
    Buffer<std::uint32_t> sources(total.cells);
    if (kept_points != nullptr) whole.write(arrays, *kept_points);
    for_each_item(whole_cells.size(), [&](std::size_t i) { sources[i] = whole_cells[i]; });
    for_each_index(chunks_.size(), [&](std::size_t c) {
        const NumberedChunk chunk = std::move(chunks_[c]);
        chunk.cells.write(
            arrays, starts[c + 1], [&, kept = cut.kept_points.size()](MeshIndex corner) -> std::size_t {
                return corner < 0 ? kept_points->index_of(~corner) : kept + chunk.points[corner];
            });
        std::ranges::copy(chunk.cells.sources(), &sources[starts[c + 1].cells]);
    });
    cut.source_cells = std::move(sources);
    // These cells need no check. They are also not shared with equal ones, which may be the very mesh whose
    // memo keeps them.
    cut.cells = std::make_shared<const Connectivity>(Connectivity{arrays.finish(), dimensions});
    return cut;
}

}  // namespace oscar::geometry
