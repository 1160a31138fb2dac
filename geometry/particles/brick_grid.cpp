#include "geometry/particles/brick_grid.hpp"

#include <atomic>
#include <mutex>
#include <unordered_set>

namespace oscar::geometry {
namespace {

constexpr unsigned bits_per_axis = 21;

std::uint64_t key_of_brick(const BrickGrid::Node& brick) {
    const glm::u64vec3 bits(brick);
    return bits.x | bits.y << bits_per_axis | bits.z << 2 * bits_per_axis;
}

BrickGrid::Node brick_of_key(std::uint64_t key) {
    constexpr std::uint64_t mask = (1U << bits_per_axis) - 1;
    return {key & mask, key >> bits_per_axis & mask, key >> 2 * bits_per_axis};
}

}  // namespace

BrickGrid::BrickGrid(const ParticleSet& atoms, float margin, float spacing) : spacing_(spacing) {
    constexpr double max_nodes = 1.2e7;
    constexpr double max_nodes_in_line = 1 << 20;  // floats must tell them apart
    if (atoms.points.empty()) return;
    const Bounds bounds = atoms.bounds().grown(atoms.radius + margin);
    for (;; spacing_ *= 1.26F) {
        const Vec3 nodes = glm::ceil((bounds.high - bounds.low) / double{spacing_}) + 6.0;
        if (std::max({nodes.x, nodes.y, nodes.z}) > max_nodes_in_line) continue;
        // The nodes stay where they are from step to step, or the surface would shimmer.
        corner_ = (glm::floor((bounds.low - atoms.origin) / double{spacing_}) - 2.0) * double{spacing_};
        const bool is_small = nodes.x * nodes.y * nodes.z <= max_nodes;
        if (try_covering(atoms, margin, is_small ? SIZE_MAX : static_cast<std::size_t>(max_nodes / volume)))
            return;
    }
}

void BrickGrid::for_each_key(const Ball& ball, const auto& visit) const {
    const auto [first, last] = nodes_in(ball);
    const Node low = glm::max(first, 0) / side;
    const Node high = last / side;
    for (Node brick = low; brick.z <= high.z; ++brick.z) {
        for (brick.y = low.y; brick.y <= high.y; ++brick.y) {
            for (brick.x = low.x; brick.x <= high.x; ++brick.x) {
                if (!visit(key_of_brick(brick))) return;
            }
        }
    }
}

bool BrickGrid::try_covering(const ParticleSet& atoms, float margin, std::size_t limit) {
    std::mutex mutex;
    std::unordered_set<std::uint64_t> all;
    std::atomic<bool> fits = true;
    for_each_block(atoms.points.size(), [&](Block block) {
        std::unordered_set<std::uint64_t> own;
        for (std::size_t atom = block.begin; atom < block.end && own.size() <= limit && fits; ++atom) {
            for_each_key({atoms.points[atom], atoms.radius_at(atom) + margin + spacing_},
                         [&](std::uint64_t key) {
                             own.insert(key);
                             return own.size() <= limit;
                         });
        }
        const std::scoped_lock lock(mutex);
        all.merge(own);
        fits = all.size() <= limit;
    });
    if (!fits) return false;
    std::vector<std::uint64_t> keys(all.begin(), all.end());
    std::ranges::sort(keys);
    for (const std::uint64_t key : keys) {
        by_key_.emplace(key, bricks_.size());
        bricks_.push_back(brick_of_key(key));
    }
    return true;
}

std::array<std::array<float, BrickGrid::side>, 3> BrickGrid::planes_of(std::size_t brick) const {
    std::array<std::array<float, side>, 3> planes{};
    for (int i = 0; i < side; ++i) {
        for (int axis = 0; axis < 3; ++axis) planes[axis][i] = position_of(brick, Node(i))[axis];
    }
    return planes;
}

std::uint32_t BrickGrid::find(const Node& brick) const {
    const auto found = by_key_.find(key_of_brick(brick));
    return found != by_key_.end() ? found->second : none;
}

KeyGroups BrickGrid::balls_by_brick(std::size_t count,
                                    const std::function<Ball(std::size_t)>& ball_at) const {
    struct Overlap {
        std::uint32_t ball;
        std::uint32_t brick;
    };
    const auto overlaps = joined_lists<Buffer<Overlap>>(map_blocks(count, [&](Block block) {
        std::vector<Overlap> own;
        for (std::size_t ball = block.begin; ball < block.end; ++ball) {
            for_each_key(ball_at(ball), [&](std::uint64_t key) {
                if (const auto found = by_key_.find(key); found != by_key_.end())
                    own.push_back({static_cast<std::uint32_t>(ball), found->second});
                return true;
            });
        }
        return own;
    }));
    KeyGroups groups =
        grouped_by_key(overlaps.size(), bricks_.size(), [&](std::size_t i) { return overlaps[i].brick; });
    for_each_item(overlaps.size(), [&](std::size_t i) { groups.items[i] = overlaps[groups.items[i]].ball; });
    return groups;
}

BrickSurroundings::BrickSurroundings(const BrickGrid& grid, std::size_t brick) {
    for (int i = 0; i < 27; ++i)
        bricks_[i] = grid.brick_beside(brick, BrickGrid::Node(i % 3, i / 3 % 3, i / 9) - 1);
}

BrickValues::BrickValues(const BrickSurroundings& around, const Buffer<float>& all, float if_absent) {
    for (int row = 0; row < side * side; ++row) {
        const BrickGrid::Node first(0, row % side, row / side);
        float* const own = &values_[row * side];
        if (const std::uint32_t brick = around.brick_of(first); brick == BrickGrid::none) {
            std::fill_n(own, BrickGrid::side, if_absent);
        } else {
            std::copy_n(&all[brick * BrickGrid::volume + BrickGrid::index_of(first % BrickGrid::side)],
                        BrickGrid::side, own);
        }
        own[BrickGrid::side] = around.at(all, {BrickGrid::side, first.y, first.z}, if_absent);
        for (int x = 0; x < side; ++x) signs_[row] |= (own[x] > 0 ? 1U : 0U) << x;
    }
}

}  // namespace oscar::geometry
