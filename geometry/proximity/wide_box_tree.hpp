#pragma once

// A bounding volume hierarchy with eight children to a node, which are tested side by side. It is quick to
// build anew at each tick, and finds the boxes near a point with hardly a branch.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

class WideBoxTree {
public:
    WideBoxTree() = default;
    /// None of the boxes may be empty.
    explicit WideBoxTree(const std::vector<Bounds>& boxes);

    /// The indices of the boxes in an order that keeps neighbours together, as their data then should be too.
    const std::vector<std::uint32_t>& order() const { return order_; }
    /// The places in `order` of the boxes within `radius`, and of some that only just miss. Valid until the
    /// next call.
    std::span<const std::uint32_t> find_near(const Vec3& position, double radius);

private:
    static constexpr std::size_t width = 8;
    using Lanes = std::array<float, width>;

    /// The children of node `i` are those from `width * i` on, in the level below. An unused lane is NaN.
    struct alignas(64) Node {
        std::array<Lanes, 3> centres;
        std::array<Lanes, 3> half_sizes;
    };

    /// Adds a level above the others, and gives the box round each of its nodes.
    std::vector<Bounds> add_level(const std::vector<Bounds>& children);

    Vec3 origin_{0};                         ///< Keeps floats precise far from (0, 0, 0).
    std::vector<std::vector<Node>> levels_;  ///< From the leaves up.
    std::vector<std::uint32_t> order_;       ///< The box that each lane of the leaves stands for.
    std::vector<std::uint32_t> found_;
    std::vector<std::uint32_t> above_;
};

}  // namespace oscar::geometry
