#include "geometry/gradients/cell_graph.hpp"

#include <algorithm>
#include <numeric>

#include "base/archive.hpp"
#include "base/error.hpp"
#include "base/for_each_block.hpp"
#include "geometry/gradients/cell_measure.hpp"
#include "geometry/gradients/gauss_weights.hpp"

namespace oscar::geometry {
namespace {

class CellGraphBuilder {
public:
    CellGraphBuilder(const CellMesh& mesh, std::shared_ptr<const SplitCells> split)
        : mesh_(mesh),
          count_(mesh.cells->cell_count()),
          dimension_(highest_dimension(*mesh.cells)),
          graph_{.weights = Buffer<Weights>(count_),
                 .centres = Buffer<FinePosition>(count_),
                 .sides = sides_matched_by_corners(mesh),
                 .split = std::move(split)},
          normals_(dimension_ == 2 ? count_ : 0) {}

    CellGraph build() {
        const LooseSides loose =
            LooseSides::joined(map_blocks(count_, [&](Block block) { return measure_cells(block); }));
        PositionMatches matches = match_by_position(mesh_, loose, graph_.sides);
        parts_ = std::move(matches.parts);
        graph_.open = std::move(matches.open);
        for_each_block(graph_.open.sides.size(), [&](Block block) { centre_open_sides(block); });
        join_split_cells();
        const std::vector<MeshIndex> long_cells = cells_with_long_rows();
        for (const MeshIndex cell : long_cells) graph_.weights[cell] = Weights::none;
        for_each_block(count_, [&](Block block) { weigh_cells(block); });
        weigh_long_rows(long_cells);
        invert_partial_responses();
        return std::move(graph_);
    }

private:
    using Weights = CellGraph::Weights;

    /// Leaves each side's area in place of its weight.
    LooseSides measure_cells(Block block) {
        CellMeasure measure(mesh_);
        LooseSides loose;
        for (std::size_t cell = block.begin; cell < block.end; ++cell) {
            const std::span<StencilLink> links = graph_.sides.of(cell);
            graph_.weights[cell] = measure.is_highest(cell) ? Weights::gauss : Weights::none;
            if (!links.empty()) measure.measure(cell);
            graph_.centres[cell] = FinePosition(links.empty() ? Vec3(0) : measure.centre);
            if (!normals_.empty()) normals_[cell] = links.empty() ? Vec3(0) : measure.normal;
            bool is_closed = true;
            for (std::size_t i = 0; i < links.size(); ++i) {
                links[i].weight = measure.sides[i].area;
                is_closed = is_closed && links[i].item != StencilLink::nothing;
            }
            if (!is_closed) add_loose_sides(measure, cell, loose);
        }
        return loose;
    }

    void add_loose_sides(CellMeasure& measure, std::size_t cell, LooseSides& loose) const {
        std::uint32_t side = graph_.sides.starts[cell];
        const AreaElement* shape = measure.sides.data();
        measure.for_each_side(cell, [&](std::span<const MeshIndex> corners) {
            if (graph_.sides.links[side].item == StencilLink::nothing) {
                const double reach = glm::dot(unit_or_zero(shape->area), shape->centre - measure.centre);
                loose.add({side, static_cast<MeshIndex>(cell), shape->centre, shape->area,
                           static_cast<float>(reach), measure.is_patch(cell)},
                          corners);
            }
            ++side;
            ++shape;
        });
    }

    void centre_open_sides(Block block) {
        const CellMeasure measure(mesh_);
        for (LooseSide& side : std::span(graph_.open.sides).subspan(block.begin, block.size()))
            side.centre = measure.mean_of(graph_.open.corners_of(side));
    }

    /// Gives the first piece of each split cell the centroid of the whole, and all links to the others.
    void join_split_cells() {
        const std::vector<SplitCells::Piece>& pieces = graph_.split->pieces;
        if (pieces.empty()) return;
        Buffer<MeshIndex> wholes(count_);
        for_each_item(count_, [&](std::size_t cell) { wholes[cell] = static_cast<MeshIndex>(cell); });
        for_each_block(pieces.size(), [&](Block block) {
            CellMeasure measure(mesh_);
            for (const auto& [whole, cell] : std::span(pieces).subspan(block.begin, block.size())) {
                wholes[cell] = whole;
                graph_.weights[cell] = Weights::none;
                if (cell == whole) centre_whole(measure, whole);
            }
        });
        const auto redirect = [&](MeshIndex& item) {
            if (static_cast<std::size_t>(item) < count_) item = wholes[item];
        };
        for_each_item(graph_.sides.links.size(),
                      [&](std::size_t i) { redirect(graph_.sides.links[i].item); });
        for_each_item(graph_.open.sides.size(), [&](std::size_t i) { redirect(graph_.open.sides[i].cell); });
        for (PartOfSide& part : parts_) {
            redirect(part.cell);
            redirect(part.across);
        }
        std::ranges::stable_sort(parts_, {}, &PartOfSide::cell);
    }

    void centre_whole(CellMeasure& measure, MeshIndex whole) {
        Vec3 moment(0);
        double size = 0;
        for (const SplitCells::Piece& piece : graph_.split->pieces_of(whole)) {
            measure.measure(piece.cell);
            if (!(measure.size > 0)) continue;
            moment += measure.size * measure.centre;
            size += measure.size;
        }
        if (size > 0) graph_.centres[whole] = FinePosition(moment / size);
    }

    std::vector<MeshIndex> cells_with_long_rows() const {
        std::vector<MeshIndex> cells;
        const auto add = [&](MeshIndex cell) {
            if (cells.empty() || cells.back() != cell) cells.push_back(cell);
        };
        for (const SplitCells::Piece& piece : graph_.split->pieces) add(piece.whole);
        const std::ptrdiff_t wholes = std::ssize(cells);
        for (const PartOfSide& part : parts_) add(part.cell);
        std::inplace_merge(cells.begin(), cells.begin() + wholes, cells.end());
        cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
        return cells;
    }

    void add_own_sides(CellMeasure& measure, std::size_t cell, GaussWeigher& weigher) const {
        const StencilLink* link = graph_.sides.of(cell).data();
        measure.for_each_side(cell, [&](std::span<const MeshIndex> corners) {
            weigher.add_side(link->item, link->weight, measure.mean_of(corners));
            ++link;
        });
    }

    [[gnu::flatten]] void weigh_cells(Block block) {
        constexpr std::size_t cells_ahead = 8;
        CellMeasure measure(mesh_);
        GaussWeigher weigher(graph_, normals_, dimension_);
        for (std::size_t cell = block.begin; cell < block.end; ++cell) {
            for (const StencilLink& link : graph_.sides.of(std::min(cell + cells_ahead, block.end - 1))) {
                if (static_cast<std::size_t>(link.item) < count_)
                    __builtin_prefetch(&graph_.centres[link.item]);
            }
            if (graph_.weights[cell] == Weights::none) continue;
            weigher.start(cell);
            add_own_sides(measure, cell, weigher);
            graph_.weights[cell] = weigher.finish(graph_.sides.of(cell));
        }
    }

    /// Calls `visit` with each row's index, and a weigher that has all of its sides.
    void for_each_long_row(const std::vector<MeshIndex>& cells, const auto& visit) const {
        constexpr std::size_t block_size = 2048;
        const auto work = [&](Block block) {
            CellMeasure measure(mesh_);
            GaussWeigher weigher(graph_, normals_, dimension_);
            for (std::size_t row = block.begin; row < block.end; ++row) {
                weigher.start(cells[row]);
                add_own_sides(measure, cells[row], weigher);
                for (const auto& [whole, piece] : graph_.split->pieces_of(cells[row])) {
                    if (piece != whole) add_own_sides(measure, piece, weigher);
                }
                for (const PartOfSide& part :
                     std::ranges::equal_range(parts_, cells[row], {}, &PartOfSide::cell))
                    weigher.add_side(part.across, part.area, part.centre);
                visit(row, weigher);
            }
        };
        for_each_block(cells.size(), work, block_size);
    }

    void weigh_long_rows(const std::vector<MeshIndex>& cells) {
        CellSides& rows = graph_.long_rows;
        rows.starts.assign(cells.size() + 1, 0);
        for_each_long_row(cells, [&](std::size_t row, const GaussWeigher& weigher) {
            rows.starts[row + 1] = static_cast<std::uint32_t>(weigher.link_count());
        });
        if (std::accumulate(rows.starts.begin(), rows.starts.end(), std::uint64_t{0}) > UINT32_MAX)
            throw Error("this mesh has too many hanging faces for a gradient: the limit is 4 billion");
        std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
        rows.links.resize(rows.starts.back());
        for_each_long_row(cells, [&](std::size_t row, GaussWeigher& weigher) {
            graph_.weights[cells[row]] = weigher.finish(rows.of(row));
            graph_.sides.of(cells[row])[0].item = CellGraph::row_mark(static_cast<MeshIndex>(row));
        });
    }

    void invert_partial_responses() {
        std::size_t uncorrected = 0;
        const auto count_in = [&](Block block) {
            return std::count(&graph_.weights[block.begin], &graph_.weights[block.end - 1] + 1,
                              Weights::gauss);
        };
        for (const std::size_t count : map_blocks(count_, count_in)) uncorrected += count;
        if (uncorrected < count_ / 4) return;
        graph_.inverses.resize(count_);
        for_each_item(count_, [&](std::size_t cell) {
            if (graph_.weights[cell] != Weights::gauss) return;
            Mat3 response(0);
            for (const auto& [item, weight] : graph_.links_of(cell)) {
                if (static_cast<std::size_t>(item) < count_)
                    response +=
                        glm::outerProduct(Vec3(weight), graph_.centre_of(item) - graph_.centre_of(cell));
            }
            const auto [matrix, rank] = partial_inverse(response);
            graph_.inverses[cell] = {matrix, rank};
        });
    }

    const CellMesh& mesh_;
    std::size_t count_;
    int dimension_;
    CellGraph graph_;
    Buffer<Vec3f> normals_;
    std::vector<PartOfSide> parts_;
};

}  // namespace

[[gnu::flatten]] PartialInverse<Mat3> partial_inverse(const Mat3& response) {
    if (is_full_response(response)) return {glm::inverse(response), 3};
    // Four rounds of Tikhonov regularisation.
    constexpr double cutoff = 0.05;
    const Mat3 damped = glm::inverse(response * response + Mat3(cutoff * cutoff)) * response;
    const Mat3 missed = Mat3(1) - damped * response;
    const double rank = 3 - missed[0][0] - missed[1][1] - missed[2][2];
    if (!std::isfinite(rank)) return {Mat3(0), 0};
    return {(Mat3(1) + missed) * (Mat3(1) + missed * missed) * damped,
            static_cast<int>(std::clamp(rank + 0.15, 0.0, 2.0))};
}

FinePosition::FinePosition(const Vec3& position) : rounded_(position), errors_(0) {
    for (int axis = 0; axis < 3; ++axis) {
        const double error = (position[axis] / rounded_[axis] - 1) * 0x1p31;
        if (std::abs(error) <= 128)
            errors_[axis] = static_cast<std::int8_t>(std::min(static_cast<int>(error + 128.5) - 128, 127));
    }
}

std::size_t CellGraph::bytes() const {
    return (sizeof(Weights) + sizeof(FinePosition) + sizeof(std::uint32_t)) * centres.size() +
           sizeof(StencilLink) * (sides.links.size() + long_rows.links.size()) +
           sizeof(inverses[0]) * inverses.size() + open.bytes();
}

std::shared_ptr<const CellGraph> cell_graph_of(const CellMesh& mesh, const Field& field) {
    const auto split = split_cells_of(mesh, field);
    const Digest key = hash_of(hash_items(mesh.points), split->pieces.empty());
    return mesh.cells->memo->cache("cell graph").get(key, [&] {
        return CellGraphBuilder(mesh, split).build();
    });
}

}  // namespace oscar::geometry
