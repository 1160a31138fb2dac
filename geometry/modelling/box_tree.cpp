#include "geometry/modelling/box_tree.hpp"

#include <algorithm>

namespace oscar::geometry {

BoxTree::BoxTree(std::span<const Bounds> boxes) {
    std::vector<Node> leaves;
    for (std::uint32_t i = 0; i < boxes.size(); ++i) {
        if (!boxes[i].empty()) leaves.push_back({boxes[i], i});
    }
    nodes_.reserve(2 * leaves.size());
    if (!leaves.empty()) add(leaves);
}

void BoxTree::add(std::span<Node> leaves) {
    const std::size_t at = nodes_.size();
    nodes_.push_back(leaves[0]);
    if (leaves.size() > 1) {
        Bounds centres;
        for (const Node& leaf : leaves) {
            nodes_[at].box.add(leaf.box);
            centres.add(leaf.box.centre());
        }
        const Vec3 size = centres.high - centres.low;
        const int axis = size.x > std::max(size.y, size.z) ? 0 : (size.y > size.z ? 1 : 2);
        const std::size_t half = leaves.size() / 2;
        std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                                 [&](const Node& leaf) { return leaf.box.low[axis] + leaf.box.high[axis]; });
        add(leaves.first(half));
        add(leaves.subspan(half));
    }
    nodes_[at].next = nodes_.size();
}

}  // namespace oscar::geometry
