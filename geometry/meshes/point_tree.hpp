#pragma once

// A k-d tree that finds the points within a radius of a position.

#include <memory>
#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

/// The points' indices in Morton order, which keeps neighbours together. A tree of points in that order is
/// quicker.
std::vector<std::uint32_t> spatial_order(const std::vector<Vec3>& points);

class PointTree {
public:
    explicit PointTree(std::vector<Vec3> points);
    PointTree(const PointTree&) = delete;
    PointTree& operator=(const PointTree&) = delete;
    ~PointTree();

    const Vec3& operator[](std::size_t index) const { return points_[index]; }
    /// Replaces `found` by the indices of the points no further than `radius`, in no particular order.
    void find_within(const Vec3& position, double radius, std::vector<std::uint32_t>& found) const;
    bool has_within(const Vec3& position, double radius) const;

private:
    struct Index;
    std::vector<Vec3> points_;
    std::unique_ptr<Index> index_;
};

}  // namespace oscar::geometry
