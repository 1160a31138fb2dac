#include "geometry/meshes/point_tree.hpp"

#include <cmath>
#include <nanoflann.hpp>

namespace oscar::geometry {

namespace {

// nanoflann dictates the names of the methods of these two structs.

struct Cloud {
    std::size_t kdtree_get_point_count() const { return points.size(); }
    double kdtree_get_pt(std::size_t index, std::size_t axis) const {
        return points[index][static_cast<int>(axis)];
    }
    static bool kdtree_get_bbox(auto& /*box*/) { return false; }

    const std::vector<Vec3>& points;
};

struct RadiusResultSet {
    // NOLINTBEGIN(readability-identifier-naming)
    using DistanceType = double;
    static bool full() { return true; }
    double worstDist() const { return square; }
    bool addPoint(double /*square*/, std::size_t /*index*/) {
        is_found = true;
        return false;
    }
    // NOLINTEND(readability-identifier-naming)
    static void sort() {}

    double square;
    bool is_found = false;
};

}  // namespace

struct PointTree::Index {
    static constexpr std::size_t leaf_size = 24;

    explicit Index(const std::vector<Vec3>& points)
        : cloud{points}, tree(3, cloud, nanoflann::KDTreeSingleIndexAdaptorParams(leaf_size)) {}

    Cloud cloud;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3> tree;
};

PointTree::PointTree(std::vector<Vec3> points)
    : points_(std::move(points)), index_(std::make_unique<Index>(points_)) {}

PointTree::~PointTree() = default;

bool PointTree::has_within(const Vec3& position, double radius) const {
    RadiusResultSet results{std::nextafter(radius * radius, infinity)};
    if (!points_.empty()) index_->tree.findNeighbors(results, &position.x, {});
    return results.is_found;
}

}  // namespace oscar::geometry
