#include "geometry/gradients/cell_sides.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/error.hpp"
#include "geometry/gradients/cell_measure.hpp"
#include "geometry/meshes/parallel_arrays.hpp"

namespace oscar::geometry {
namespace {

constexpr std::uint32_t no_side = UINT32_MAX;

/// What a side's link holds until it is matched. Sides with the same lowest corner form a chain.
struct SideKey {
    std::uint64_t hash;
    MeshIndex cell;  ///< For a patch, its complement.
    std::uint32_t next;
};

Buffer<std::uint32_t> side_starts(const CellMesh& mesh) {
    const std::size_t cells = mesh.cells->cell_count();
    Buffer<std::uint32_t> starts(cells + 1);
    std::vector<std::uint64_t> firsts = map_blocks(cells, [&](Block block) {
        CellMeasure measure(mesh);
        std::uint64_t count = 0;
        for (std::size_t cell = block.begin; cell < block.end; ++cell) {
            starts[cell] = static_cast<std::uint32_t>(count);
            count += measure.side_count(cell);
        }
        return count;
    });
    const std::uint64_t total = sizes_to_starts(firsts);
    if (total >= no_side) throw Error("this mesh has too many faces for a gradient: the limit is 4 billion");
    for_each_item(cells, [&](std::size_t cell) { starts[cell] += firsts[cell / default_block_size]; });
    starts[cells] = static_cast<std::uint32_t>(total);
    return starts;
}

/// Returns the first side of each point's chain. The order within a chain depends on the threads.
Buffer<std::uint32_t> chain_sides(const CellMesh& mesh, CellSides& sides) {
    Buffer<std::uint32_t> heads = array_filled(mesh.point_count(), no_side);
    for_each_block(mesh.cells->cell_count(), [&](Block block) {
        CellMeasure measure(mesh);
        std::vector<SideKey> batch;  // with the lowest corner for `next`
        for (std::size_t cell = block.begin, side = sides.starts[cell]; cell < block.end; ++cell) {
            const auto owner = static_cast<MeshIndex>(measure.is_patch(cell) ? ~cell : cell);
            measure.for_each_side(cell, [&](std::span<const MeshIndex> corners) {
                const FaceKey key = FaceKey::of(corners, *mesh.cells);
                const auto lowest = static_cast<std::uint32_t>(key.lowest);
                __builtin_prefetch(&heads[lowest], 1);
                batch.push_back({key.hash + lowest * 0xD6E8FEB86659FD93, owner, lowest});
            });
            // An exchange waits for all earlier loads and stores, so the exchanges are done together.
            if (batch.size() < 512 && cell + 1 < block.end) continue;
            for (std::uint32_t i = 0; i < batch.size(); ++i)
                batch[i].next =
                    std::atomic_ref(heads[batch[i].next]).exchange(side + i, std::memory_order_relaxed);
            for (const SideKey& key : batch) sides.links[side++] = std::bit_cast<StencilLink>(key);
            batch.clear();
        }
    });
    return heads;
}

class ChainMatcher {
public:
    ChainMatcher(const CellMesh& mesh, CellSides& sides) : measure_(mesh), sides_(sides) {}

    void match(std::span<const std::uint32_t> heads) {
        gather(heads);
        // Each slot of this hash table ends with the last of the sides that have one key.
        slots_.assign(std::bit_ceil(2 * found_.size() + 2), no_side);
        const int shift = std::countl_zero(slots_.size()) + 1;
        for (std::uint32_t i = 0; i < found_.size(); ++i) {
            std::size_t slot = found_[i].hash >> shift;
            while (slots_[slot] != no_side && found_[slots_[slot]].hash != found_[i].hash)
                slot = (slot + 1) & (slots_.size() - 1);
            found_[i].alike = std::exchange(slots_[slot], i);
            if (found_[i].alike != no_side) found_[found_[i].alike].is_last = false;
        }
        for (const Found& one : found_) {
            if (!one.is_last || one.alike == no_side) continue;
            const Found& other = found_[one.alike];
            if (other.alike != no_side) {
                match_several(one);
            } else if (!one.is_patch() || !other.is_patch()) {
                join(one, other);
            }
        }
    }

private:
    struct Found {
        std::uint32_t side;
        MeshIndex owner = 0;
        std::uint64_t hash = 0;
        std::uint32_t alike = no_side;  ///< An earlier one with the same key.
        bool is_last = true;

        bool is_patch() const { return owner < 0; }
        MeshIndex cell() const { return is_patch() ? ~owner : owner; }
    };

    /// The chains are followed side by side, so that their waits for memory overlap.
    void gather(std::span<const std::uint32_t> heads) {
        found_.clear();
        const auto add = [&](std::uint32_t side) {
            if (side == no_side) return;
            __builtin_prefetch(&sides_.links[side], 1);
            found_.emplace_back().side = side;
        };
        std::ranges::for_each(heads, add);
        for (std::size_t i = 0; i < found_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
            StencilLink& link = sides_.links[found_[i].side];
            const auto key = std::bit_cast<SideKey>(link);
            link.item = StencilLink::nothing;
            found_[i].owner = key.cell;
            found_[i].hash = key.hash;
            add(key.next);
        }
    }

    void join(const Found& one, const Found& other) {
        sides_.links[one.side].item = other.cell();
        sides_.links[other.side].item = one.cell();
    }

    Vec3 area_of(const Found& one) {
        measure_.measure(one.cell());
        return measure_.sides[one.side - sides_.starts[one.cell()]].area;
    }

    /// A patch on each side of a face makes it a baffle. Each of those faces out of its own cell.
    void match_several(const Found& last) {
        std::vector<Found> alike{last};
        while (alike.back().alike != no_side) alike.push_back(found_[alike.back().alike]);
        std::ranges::sort(alike, {}, [](const Found& one) { return std::pair(one.is_patch(), one.side); });
        const auto own = std::span(alike).first(std::ranges::count(alike, false, &Found::is_patch));
        const auto patches = std::span(alike).subspan(own.size());
        if (own.size() == 2 && patches.size() < 2) return join(own[0], own[1]);
        for (const Found& side : patches.empty() ? patches : own) {
            const Vec3 area = area_of(side);
            const auto agreement = [&](const Found& patch) { return glm::dot(area_of(patch), area); };
            join(side, *std::ranges::max_element(patches, {}, agreement));
        }
    }

    CellMeasure measure_;
    CellSides& sides_;
    std::vector<Found> found_;
    std::vector<std::uint32_t> slots_;
};

}  // namespace

CellSides sides_matched_by_corners(const CellMesh& mesh) {
    constexpr std::size_t chains_at_once = 64;
    CellSides sides{.starts = side_starts(mesh)};
    sides.links.resize(sides.starts.back());
    const Buffer<std::uint32_t> heads = chain_sides(mesh, sides);
    for_each_block(heads.size(), [&](Block block) {
        ChainMatcher matcher(mesh, sides);
        for (std::size_t first = block.begin; first < block.end; first += chains_at_once)
            matcher.match(std::span(heads).subspan(first, std::min(chains_at_once, block.end - first)));
    });
    return sides;
}

}  // namespace oscar::geometry
