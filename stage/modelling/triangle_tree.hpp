#pragma once

#include "stage/modelling/facets.hpp"

namespace oscar {

/// Finds the triangles of a surface that lie in some region.
class TriangleTree {
public:
    explicit TriangleTree(const Facets& facets);

    /// Calls `visit` with each triangle whose box `may_hold` accepts, as it does the boxes around that.
    void search(const auto& may_hold, const auto& visit) const {
        for (std::size_t at = 0; at < nodes_.size();) {
            const Node& node = nodes_[at];
            const bool is_met = may_hold(node.box);
            if (is_met && node.next == at + 1) visit(node.triangle);
            at = is_met ? at + 1 : node.next;
        }
    }

private:
    struct Node {
        Bounds box;
        std::uint32_t triangle = 0;
        std::uint32_t next = 0;  ///< The first node that is not below it.
    };

    void add(std::span<Node> leaves);

    std::vector<Node> nodes_;
};

}  // namespace oscar
