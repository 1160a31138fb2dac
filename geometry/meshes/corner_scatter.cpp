#include "geometry/meshes/corner_scatter.hpp"

#include "geometry/meshes/cell_loops.hpp"

namespace oscar::geometry {
namespace {

/// So few that their corners stay in the nearest cache.
constexpr std::size_t cells_in_batch = 256;

/// The least and the greatest of some points' indices.
struct PointSpan {
    MeshIndex low = INT32_MAX;
    MeshIndex high = -1;

    static PointSpan of(CornerList points) {
        // In lanes, the loop vectorises.
        constexpr std::size_t lanes = 16;
        std::array<MeshIndex, lanes> lows{};
        std::array<MeshIndex, lanes> highs{};
        lows.fill(INT32_MAX);
        highs.fill(-1);
        const auto add = [&](std::size_t lane, MeshIndex point) {
            lows[lane] = point < lows[lane] ? point : lows[lane];
            highs[lane] = point > highs[lane] ? point : highs[lane];
        };
        for (; points.size() >= lanes; points = points.subspan(lanes)) {
            for (std::size_t i = 0; i < lanes; ++i) add(i, points[i]);
        }
        for (const MeshIndex point : points) add(0, point);
        return {std::ranges::min(lows), std::ranges::max(highs)};
    }
};

struct BatchSpans {
    Buffer<PointSpan> spans;

    std::size_t bytes() const { return spans.size() * sizeof(PointSpan); }
};

/// The cells of a `CellMesh`, as `scatter_cells` reads them.
struct MeshCells {
    const Connectivity& mesh;

    std::size_t size() const { return mesh.cell_count(); }
    std::size_t corner_count(Block cells) const {
        return mesh.is_grid() ? 8 * cells.size() : mesh.offsets[cells.end] - mesh.offsets[cells.begin];
    }
    PointSpan span_of(Block cells) const {
        if (!mesh.is_grid())
            return PointSpan::of({mesh.corners.data() + mesh.offsets[cells.begin], corner_count(cells)});
        std::array<MeshIndex, 8> scratch{};
        return {mesh.grid_corners(cells.begin, scratch)[0],
                std::ranges::max(mesh.grid_corners(cells.end - 1, scratch))};
    }
    void for_each(Block cells, const auto& visit) const { for_each_cell(mesh, cells, visit); }
};

struct TriangleCells {
    std::span<const Triangle> triangles;

    std::size_t size() const { return triangles.size(); }
    static std::size_t corner_count(Block cells) { return 3 * cells.size(); }
    PointSpan span_of(Block cells) const {
        return PointSpan::of(
            {reinterpret_cast<const MeshIndex*>(&triangles[cells.begin]), corner_count(cells)});
    }
    void for_each(Block cells, const auto& visit) const {
        for (std::size_t cell = cells.begin; cell < cells.end; ++cell) visit(cell, triangles[cell]);
    }
};

Block batch_at(std::size_t number, std::size_t cell_count) {
    return {number * cells_in_batch, std::min(cell_count, (number + 1) * cells_in_batch), number};
}

BatchSpans spans_of_batches(const auto& cells) {
    Buffer<PointSpan> spans(block_count(cells.size(), cells_in_batch));
    const auto measure = [&](std::size_t i) { spans[i] = cells.span_of(batch_at(i, cells.size())); };
    for_each_item(spans.size(), measure, default_block_size / cells_in_batch);
    return {std::move(spans)};
}

/// Copies the corners whose points are wanted. It does not branch, since a mesh may be numbered at random.
[[gnu::flatten]] std::span<CellCorner> wanted_corners(const auto& cells, Block batch, const auto& is_wanted,
                                                      Buffer<CellCorner>& room) {
    room.resize(std::max(room.size(), cells.corner_count(batch)));
    CellCorner* next = room.data();
    cells.for_each(batch, [&](std::size_t cell, const auto& corners) {
        for (const auto corner : corners) {
            const auto point = static_cast<std::uint32_t>(corner);
            *next = {point, static_cast<std::uint32_t>(cell)};
            next += is_wanted(point);
        }
    });
    return {room.data(), next};
}

/// Visits the corners at the points of `share`, which are numbered as in the subset if there is one. With no
/// spans, it looks at all cells.
void scatter_share(const auto& cells, std::span<const PointSpan> spans, Block share, const Subset* subset,
                   const CornerScatter::Visitor& visit, const CornerScatter::CellVisitor& visit_cells) {
    const std::size_t first = subset != nullptr ? subset->items()[share.begin] : share.begin;
    const std::size_t last = subset != nullptr ? subset->items()[share.end - 1] : share.end - 1;
    const auto is_own = [=](std::size_t point) {
        return static_cast<unsigned>(point - first <= last - first);
    };
    const auto is_chosen = [=](std::size_t point) {
        return is_own(point) & static_cast<unsigned>(subset->contains(point));
    };
    const auto may_touch = [&](const PointSpan& span) {
        if (std::cmp_less(span.high, first) || std::cmp_greater(span.low, last)) return false;
        return subset == nullptr ||
               std::cmp_less_equal(
                   *std::ranges::lower_bound(subset->items(), static_cast<std::uint32_t>(span.low)),
                   span.high);
    };
    const auto is_all_own = [&](const PointSpan& span) {
        constexpr MeshIndex max_spread = 1 << 19;
        return (is_own(span.low) & is_own(span.high)) != 0 && span.high - span.low < max_spread;
    };
    Buffer<CellCorner> room;
    for (std::size_t number = 0; number < block_count(cells.size(), cells_in_batch); ++number) {
        if (!spans.empty() && !may_touch(spans[number])) continue;
        const Block batch = batch_at(number, cells.size());
        if (subset != nullptr) {
            const std::span<CellCorner> corners = wanted_corners(cells, batch, is_chosen, room);
            for (CellCorner& corner : corners) corner.point = subset->index_of(corner.point);
            visit(corners);
        } else if (visit_cells && (spans.empty() || is_all_own(spans[number]))) {
            visit_cells(batch);
        } else {
            visit(wanted_corners(cells, batch, is_own, room));
        }
    }
}

}  // namespace

void CornerScatter::run(const Visitor& visit, const CellVisitor& visit_cells) const {
    const auto scatter_cells = [&](const auto& cells, const auto& find_spans) {
        const bool is_large = cells.size() > default_block_size;
        const std::shared_ptr<const BatchSpans> known =
            is_large ? find_spans() : std::make_shared<const BatchSpans>();
        const auto scatter = [&](Block share) {
            scatter_share(cells, known->spans, share, subset_, visit, visit_cells);
        };
        for_each_block(point_count(), scatter, block_count(point_count(), is_large ? thread_count() : 1));
    };
    if (point_count() == 0) return;
    if (mesh_ != nullptr) {
        const MeshCells cells{*mesh_};
        return scatter_cells(cells, [&] {
            return mesh_->memo->cache("point spans").get({}, [&] { return spans_of_batches(cells); });
        });
    }
    const TriangleCells cells{triangles_};
    scatter_cells(cells, [&] { return std::make_shared<const BatchSpans>(spans_of_batches(cells)); });
}

CellsAround CornerScatter::cells_around() const {
    // A point's next free place is kept after its start, where it ends up as the next point's start.
    CellsAround around{array_filled<std::size_t>(point_count() + 1, 0)};
    const std::span<std::size_t> next = std::span(around.starts).subspan(1);
    run([&](std::span<const CellCorner> corners) {
        for (const CellCorner& corner : corners) ++next[corner.point];
    });
    std::vector<std::size_t> starts = map_blocks(next.size(), [&](Block block) {
        return std::reduce(next.data() + block.begin, next.data() + block.end);
    });
    around.cells.resize(sizes_to_starts(starts));
    for_each_block(next.size(), [&](Block block) {
        std::size_t start = starts[block.number];
        for (std::size_t& place : next.subspan(block.begin, block.size()))
            start += std::exchange(place, start);
    });
    run([&](std::span<const CellCorner> corners) {
        for (const CellCorner& corner : corners) around.cells[next[corner.point]++] = corner.cell;
    });
    return around;
}

}  // namespace oscar::geometry
