#pragma once

// A bounding volume hierarchy over axis-aligned boxes.

#include <cstdint>
#include <span>
#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

inline bool boxes_overlap(const Bounds& a, const Bounds& b) {
    return a.low.x <= b.high.x && a.low.y <= b.high.y && a.low.z <= b.high.z && a.high.x >= b.low.x &&
           a.high.y >= b.low.y && a.high.z >= b.low.z;
}

class BoxTree {
public:
    explicit BoxTree(std::span<const Bounds> boxes);

    /// Calls `visit` with the index of each box that passes `accepts`, and whose ancestors pass it too.
    void search(const auto& accepts, const auto& visit) const {
        for (std::size_t at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            const bool is_accepted = accepts(node.box);
            if (is_accepted && node.next == at + 1) visit(node.index);
            at = is_accepted ? at + 1 : node.next;
        }
    }
    void for_each_overlapping(const Bounds& box, const auto& visit) const {
        search([&](const Bounds& other) { return boxes_overlap(box, other); }, visit);
    }

    /// Visits the boxes whose `distance_to` is at most `limit`, nearer ones first. `visit` may lower `limit`.
    void search_nearest(const auto& distance_to, const double& limit, const auto& visit) const {
        if (!nodes_.empty()) descend(0, distance_to, limit, visit);
    }

private:
    void descend(std::size_t at, const auto& distance_to, const double& limit, const auto& visit) const {
        if (nodes_[at].next == at + 1) return visit(nodes_[at].index);
        std::pair<double, std::size_t> near{distance_to(nodes_[at + 1].box), at + 1};
        std::pair<double, std::size_t> far{distance_to(nodes_[nodes_[at + 1].next].box), nodes_[at + 1].next};
        if (far.first < near.first) std::swap(near, far);
        if (near.first <= limit) descend(near.second, distance_to, limit, visit);
        if (far.first <= limit) descend(far.second, distance_to, limit, visit);
    }

    struct Node {
        Bounds box;
        std::uint32_t index = 0;
        std::uint32_t next = 0;  ///< The first node that is not below it.
    };

    void add(std::span<Node> leaves);

    std::vector<Node> nodes_;
};

}  // namespace oscar::geometry
