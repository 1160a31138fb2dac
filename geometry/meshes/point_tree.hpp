#pragma once

// A k-d tree that tells whether any point is within a radius of a position.

#include <memory>
#include <vector>

#include "base/math.hpp"

namespace oscar::geometry {

class PointTree {
public:
    explicit PointTree(std::vector<Vec3> points);
    PointTree(const PointTree&) = delete;
    PointTree& operator=(const PointTree&) = delete;
    ~PointTree();

    const Vec3& operator[](std::size_t index) const { return points_[index]; }
    bool has_within(const Vec3& position, double radius) const;

private:
    struct Index;
    std::vector<Vec3> points_;
    std::unique_ptr<Index> index_;
};

}  // namespace oscar::geometry
