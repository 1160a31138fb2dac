#include <algorithm>
#include <bit>
#include <unordered_map>

#include "geometry/gradients/boundary_values.hpp"
#include "geometry/gradients/gradients.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

class CellDifferentiator {
public:
    /// `outer` has a value for each open side, or is empty.
    CellDifferentiator(const CellGraph& graph, const Field& field, Buffer<Vec3> outer,
                       DerivativeWriter& writer)
        : graph_(graph),
          field_(field),
          values_(field),
          outer_(std::move(outer)),
          writer_(writer),
          ranks_(field.item_count()) {}

    void differentiate() {
        with_stencil_sums(field_, [&](const auto& sums) {
            for_each_block(ranks_.size(), [&](Block block) {
                writer_.write_block(block, [&](std::size_t cell) { return first_gradient(sums, cell); });
            });
        });
        for (int rank = 3; rank > 0; --rank) spread_from(rank);
        for_each_block(graph_.split->pieces.size(), [&](Block block) { write_pieces(block); });
    }

private:
    static constexpr std::int8_t no_rank = -1;

    Vec3 value_of(std::size_t item) const {
        if (item < ranks_.size()) return vector_in(values_, item, field_.width());
        return item - ranks_.size() < outer_.size() ? outer_[item - ranks_.size()] : Vec3(NAN);
    }

    bool has_outer_value(std::span<const StencilLink> links) const {
        return !outer_.empty() && std::ranges::any_of(links, [&](const StencilLink& link) {
            return link.item >= std::ssize(ranks_) && is_finite_vector(value_of(link.item));
        });
    }

    /// Also sets the cell's rank. The graph's corrections serve if just the items that they were made for
    /// have values.
    Mat3 first_gradient(const auto& sums, std::size_t cell) {
        constexpr std::size_t cells_ahead = 8;
        sums.prefetch(cell, graph_.sides.of(std::min(cell + cells_ahead, ranks_.size() - 1)));
        const CellGraph::Weights weights = graph_.weights[cell];
        const bool has_inverse = weights == CellGraph::Weights::gauss && !graph_.inverses.empty();
        if (weights == CellGraph::Weights::corrected || has_inverse) {
            const std::span<const StencilLink> links = graph_.links_of(cell);
            const Mat3 sum = sums.gradient(cell, links);
            ranks_[cell] = static_cast<std::int8_t>(has_inverse ? graph_.inverses[cell].rank : 3);
            if (is_finite_gradient(sum) && ranks_[cell] > 0 && !has_outer_value(links))
                return has_inverse ? Mat3(graph_.inverses[cell].matrix) * sum : sum;
        }
        ranks_[cell] = no_rank;
        if (weights == CellGraph::Weights::none || !is_finite_vector(value_of(cell))) return no_gradient();
        Mat3 gradient(0);
        ranks_[cell] = static_cast<std::int8_t>(solve(cell, gradient));
        return gradient;
    }

    /// Changes `gradient` only along the directions that the neighbours tell of, and returns how many they
    /// are.
    [[gnu::flatten, gnu::noinline]] int solve(std::size_t cell, Mat3& gradient) const {
        Mat3 response(0);
        Mat3 sums(0);
        const Vec3 own = value_of(cell);
        const Vec3 centre = graph_.centre_of(cell);
        for (const auto& [item, weight] : graph_.links_of(cell)) {
            const Vec3 rise = value_of(item) - own;
            if (!is_finite_vector(rise)) continue;
            response += glm::outerProduct(Vec3(weight), graph_.centre_of(item) - centre);
            sums += glm::outerProduct(Vec3(weight), rise);
        }
        const auto [inverse, rank] = partial_inverse(response);
        if (inverse != Mat3(0)) gradient += inverse * (sums - response * gradient);
        return rank;
    }

    /// Few gradients are needed again, so they are worked out again and not kept.
    Mat3 gradient_of(MeshIndex cell) const {
        if (const auto found = completed_.find(cell); found != completed_.end()) return found->second;
        if (ranks_[cell] == no_rank) return no_gradient();
        Mat3 gradient(0);
        solve(cell, gradient);
        return gradient;
    }

    void write_pieces(Block block) {
        Mat3 gradient(0);
        MeshIndex last = StencilLink::nothing;
        for (const auto& [whole, cell] : std::span(graph_.split->pieces).subspan(block.begin, block.size())) {
            if (std::exchange(last, whole) != whole) gradient = gradient_of(whole);
            writer_.write(cell, gradient);
        }
    }

    /// The cell's gradient, with what it lacks from the mean of its neighbours of this rank, if any has it.
    std::optional<Mat3> completed_from(MeshIndex cell, int rank) const {
        Mat3 sum(0);
        double count = 0;
        for (const StencilLink& link : graph_.links_of(cell)) {
            if (static_cast<std::size_t>(link.item) >= ranks_.size() || ranks_[link.item] != rank) continue;
            sum += gradient_of(link.item);
            ++count;
        }
        if (count == 0) return std::nullopt;
        sum /= count;
        solve(cell, sum);
        return sum;
    }

    /// A cell with too few neighbours, as in a corner, takes what it lacks from those that know more. That
    /// goes only a few cells far, since it says little of the far end of a thin fin.
    void spread_from(int rank) {
        constexpr int max_rings = 8;
        constexpr std::size_t block_size = 1024;
        if (!any_item(ranks_.size(), [&](std::size_t cell) { return ranks_[cell] == rank; })) return;
        Buffer<std::uint32_t> lacking = indices_where(
            ranks_.size(), [&](std::size_t cell) { return ranks_[cell] != no_rank && ranks_[cell] < rank; });
        const auto complete = [&](Block block) {
            std::vector<std::pair<MeshIndex, Mat3>> reached;
            for (const MeshIndex cell : std::span(lacking).subspan(block.begin, block.size())) {
                const std::optional<Mat3> gradient = completed_from(cell, rank);
                if (!gradient) continue;
                writer_.write(cell, *gradient);
                reached.emplace_back(cell, *gradient);
            }
            return reached;
        };
        for (int ring = 0; ring < max_rings; ++ring) {
            for (const auto& reached : map_blocks(lacking.size(), complete, block_size)) {
                for (const auto& [cell, gradient] : reached) {
                    completed_[cell] = gradient;
                    ranks_[cell] = static_cast<std::int8_t>(rank);
                }
            }
            if (std::erase_if(lacking, [&](MeshIndex cell) { return ranks_[cell] == rank; }) == 0) return;
        }
    }

    const CellGraph& graph_;
    const Field& field_;
    FieldValues values_;
    Buffer<Vec3> outer_;
    DerivativeWriter& writer_;
    Buffer<std::int8_t> ranks_;  ///< In how many directions each cell's gradient is known.
    std::unordered_map<MeshIndex, Mat3> completed_;
};

}  // namespace

void gradient_on_cells(const CellMesh& mesh, const Field& field, const Field* at_points,
                       DerivativeWriter& writer) {
    const auto graph = cell_graph_of(mesh, field);
    const bool lacks_patches = at_points != nullptr && std::has_single_bit(mesh.cells->dimensions);
    CellDifferentiator(*graph, field,
                       lacks_patches ? boundary_values(mesh, graph->open, field, *at_points) : Buffer<Vec3>(),
                       writer)
        .differentiate();
}

}  // namespace oscar::geometry
