#pragma once

// Finds which of millions of boxes overlap another. Unlike a `BoxTree` it is built on all cores, and keeps
// only about 16 bytes for each box.

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

/// Empty until something is added.
struct FloatBox {
    Vec3f low{INFINITY};
    Vec3f high{-INFINITY};

    static FloatBox around(const Vec3& point, double margin) { return {point - margin, point + margin}; }
    void add(const FloatBox& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
    void add(const Vec3f& point) { add({point, point}); }
    FloatBox grown(float margin) const { return {low - margin, high + margin}; }
    bool overlaps(const FloatBox& other) const {
        // One branch is mispredicted less often than six.
        const Vec3f gap = glm::max(low - other.high, other.low - high);
        return std::max(std::max(gap.x, gap.y), gap.z) <= 0;
    }
};

class BoxForest {
public:
    /// It is called from any thread, and more than once for each index.
    using BoxOf = std::function<FloatBox(std::uint32_t index)>;

    BoxForest() = default;
    /// Boxes that are empty or not finite are never found.
    BoxForest(std::size_t count, const BoxOf& box_of);

    /// Calls `visit` with the index of each box that overlaps this one, and of a few that nearly do.
    void search(const FloatBox& box, const auto& visit) const {
        top_.search(box, [&](std::uint32_t tree) { trees_[tree].search(box, visit); });
    }
    FloatBox bounds() const { return top_.bounds(); }
    std::size_t bytes() const;

private:
    struct Entry {
        Vec3f centre;
        std::uint32_t index;
    };

    /// A box in 256ths of its leaf's. Rounding keeps the order of coordinates, so no overlap is missed.
    struct CoarseBox {
        glm::vec<3, std::uint8_t> low;
        glm::vec<3, std::uint8_t> high;

        static CoarseBox of(const FloatBox& box, const FloatBox& leaf) {
            const Vec3f scale = 255.0F / glm::max(leaf.high - leaf.low, 1e-30F);
            return {glm::clamp((box.low - leaf.low) * scale, 0.0F, 255.0F),
                    glm::clamp((box.high - leaf.low) * scale, 0.0F, 255.0F)};
        }
        bool overlaps(const CoarseBox& other) const {
            const glm::ivec3 ahead = glm::ivec3(high) - glm::ivec3(other.low);
            const glm::ivec3 behind = glm::ivec3(other.high) - glm::ivec3(low);
            return (ahead.x | ahead.y | ahead.z | behind.x | behind.y | behind.z) >= 0;
        }
    };

    class Tree {
    public:
        Tree() = default;
        Tree(std::span<Entry> entries, const BoxOf& box_of);

        void search(const FloatBox& box, const auto& visit) const {
            for (std::size_t at = 0; at + 1 < nodes_.size();) {
                const Node& node = nodes_[at];
                const bool is_met = node.box.overlaps(box);
                if (is_met && node.next == at + 1) {
                    const CoarseBox coarse = CoarseBox::of(box, node.box);
                    for (std::uint32_t i = node.first; i < nodes_[at + 1].first; ++i) {
                        if (boxes_[i].overlaps(coarse)) visit(indices_[i]);
                    }
                }
                at = is_met ? at + 1 : node.next;
            }
        }
        FloatBox bounds() const { return nodes_.empty() ? FloatBox() : nodes_[0].box; }
        std::size_t bytes() const;

    private:
        struct Node {
            FloatBox box;
            std::uint32_t first;  ///< Of the boxes below it.
            std::uint32_t next;   ///< The first node that is not below it.
        };

        void add_branch(std::span<Entry> entries, const BoxOf& box_of);
        FloatBox add_leaf(std::span<const Entry> entries, const BoxOf& box_of);

        std::vector<Node> nodes_;  ///< Depth first, and then one that only ends the last leaf.
        std::vector<std::uint32_t> indices_;
        std::vector<CoarseBox> boxes_;
    };

    static Entry entry_of(std::uint32_t index, const FloatBox& box);
    static std::size_t split(std::span<Entry> entries);

    std::vector<Tree> trees_;  ///< Each is built by one thread.
    Tree top_;                 ///< Of the trees' boxes.
};

}  // namespace oscar::geometry
