#include <atomic>
#include <mutex>

#include "geometry/gradients/gradients.hpp"
#include "geometry/gradients/point_weights.hpp"
#include "geometry/meshes/corner_scatter.hpp"

namespace oscar::geometry {
namespace {

constexpr std::size_t stencil_block_size = 2048;

/// The stencils of a mesh's points, by blocks. Blocks beyond half the memory budget are left out, and are
/// worked out again at each step.
class PointStencils {
public:
    explicit PointStencils(const CellMesh& mesh)
        : blocks_(block_count(mesh.point_count(), stencil_block_size)) {
        const CellsAround around = CornerScatter(mesh).cells_around();
        for_each_block(mesh.point_count(), [&](Block part) {
            PointWeigher weigher(mesh);
            std::vector<StencilLink> links;
            for (std::size_t first = part.begin; first < part.end && bytes_ < memory_budget() / 2;
                 first += stencil_block_size) {
                Rows& rows = blocks_[first / stencil_block_size];
                links.clear();
                for (std::size_t point = first; point < std::min(first + stencil_block_size, part.end);
                     ++point) {
                    prefetch_cells(*mesh.cells, around, point, part.end);
                    const auto own = weigher.links_of(static_cast<MeshIndex>(point), around[point]);
                    links.insert(links.end(), own.begin(), own.end());
                    rows.starts.push_back(links.size());
                }
                rows.links = take_room(links.size());
                std::ranges::copy(links, rows.links);
            }
        });
    }

    /// Nothing if it was left out.
    std::optional<std::span<const StencilLink>> links_of(std::size_t point) const {
        const Rows& rows = blocks_[point / stencil_block_size];
        if (rows.starts.size() == 1) return std::nullopt;
        const std::size_t* start = &rows.starts[point % stencil_block_size];
        return std::span(rows.links + start[0], rows.links + start[1]);
    }
    std::size_t bytes() const { return bytes_; }

private:
    struct Rows {
        std::vector<std::size_t> starts{0};
        StencilLink* links = nullptr;
    };

    /// The cells round a point may lie anywhere in memory. GCC would drop a call to this, as having no
    /// effect.
    [[gnu::always_inline]] static void prefetch_cells(const Connectivity& cells, const CellsAround& around,
                                                      std::size_t point, std::size_t end) {
        if (cells.is_grid() || point + 2 >= end) return;
        for (const std::uint32_t cell : around[point + 2]) {
            __builtin_prefetch(&cells.offsets[cell]);
            __builtin_prefetch(&cells.types[cell]);
        }
        for (const std::uint32_t cell : around[point + 1])
            __builtin_prefetch(&cells.corners[cells.offsets[cell]]);
    }

    /// The number of links is not known beforehand. Slabs are large, so that they get huge pages.
    StencilLink* take_room(std::size_t count) {
        constexpr std::size_t max_slab = 1 << 21;
        const std::scoped_lock lock(mutex_);
        if (slabs_.empty() || used_ + count > slabs_.back().size()) {
            slabs_.emplace_back(std::max(count, std::min(count * blocks_.size(), max_slab)));
            used_ = 0;
        }
        bytes_ += sizeof(StencilLink) * count + sizeof(std::size_t) * stencil_block_size;
        return slabs_.back().data() + std::exchange(used_, used_ + count);
    }

    std::vector<Rows> blocks_;
    std::mutex mutex_;
    std::vector<Buffer<StencilLink>> slabs_;
    std::size_t used_ = 0;  ///< Of the last slab.
    std::atomic<std::size_t> bytes_ = 0;
};

struct KeptCellsAround : CellsAround {
    std::size_t bytes() const { return sizeof(starts[0]) * starts.size() + sizeof(cells[0]) * cells.size(); }
};

/// For the points whose stencils were left out, or reach a value that is not finite.
void weigh_again(const CellMesh& mesh, const Field& field, const std::vector<std::vector<MeshIndex>>& lists,
                 DerivativeWriter& writer) {
    if (std::ranges::all_of(lists, &std::vector<MeshIndex>::empty)) return;
    const auto around = mesh.cells->memo->cache("cells round points").get(Digest(), [&] {
        return KeptCellsAround{CornerScatter(mesh).cells_around()};
    });
    with_stencil_sums(field, [&](const auto& sums) {
        for_each_index(lists.size(), [&](std::size_t list) {
            PointWeigher weigher(mesh, &field);
            for (const MeshIndex point : lists[list]) {
                const std::span<const StencilLink> links = weigher.links_of(point, (*around)[point]);
                if (!links.empty()) writer.write(point, sums.gradient(point, links));
            }
        });
    });
}

}  // namespace

void gradient_at_points(const CellMesh& mesh, const Field& field, DerivativeWriter& writer) {
    const auto stencils = mesh.cells->memo->cache("point stencils").get(hash_items(mesh.points), [&] {
        return PointStencils(mesh);
    });
    const FieldValues values(field);
    std::vector<std::vector<MeshIndex>> unfinished(block_count(field.item_count()));
    with_stencil_sums(field, [&](const auto& sums) {
        for_each_block(field.item_count(), [&](Block block) {
            writer.write_block(block, [&](std::size_t point) {
                if (const auto ahead = stencils->links_of(std::min(point + 3, block.end - 1)))
                    sums.prefetch(point, *ahead);
                const auto links = stencils->links_of(point);
                if (links && links->empty()) return no_gradient();
                const Mat3 gradient = links ? sums.gradient(point, *links) : no_gradient();
                if (is_finite_gradient(gradient)) return gradient;
                if (is_finite_vector(vector_in(values, point, field.width())))
                    unfinished[block.number].push_back(static_cast<MeshIndex>(point));
                return no_gradient();
            });
        });
    });
    weigh_again(mesh, field, unfinished, writer);
}

}  // namespace oscar::geometry
