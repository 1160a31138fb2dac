#pragma once

#include <memory>
#include <vector>

#include "base/math.hpp"

namespace oscar {

/// The places of the points, in an order that keeps neighbours together. A tree of points in that order is
/// quicker.
std::vector<std::uint32_t> spatial_order(const std::vector<Vec3>& points);

/// Finds the points near a place, with a k-d tree.
class PointTree {
public:
    explicit PointTree(std::vector<Vec3> points);
    PointTree(const PointTree&) = delete;
    PointTree& operator=(const PointTree&) = delete;
    ~PointTree();

    const Vec3& operator[](std::size_t index) const { return points_[index]; }
    /// Replaces `found` by the numbers of those no further than `radius`, in no special order.
    void find_within(const Vec3& place, double radius, std::vector<std::uint32_t>& found) const;
    bool has_within(const Vec3& place, double radius) const;

private:
    struct Index;
    std::vector<Vec3> points_;
    std::unique_ptr<Index> index_;
};

}  // namespace oscar
