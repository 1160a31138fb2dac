#include "geometry/meshes/point_tree.hpp"

#include <algorithm>
#include <glm/gtc/bitfield.hpp>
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
    bool addPoint(double /*square*/, std::size_t index) {
        found.push_back(static_cast<std::uint32_t>(index));
        return wants_all;
    }
    // NOLINTEND(readability-identifier-naming)
    static void sort() {}

    double square;
    std::vector<std::uint32_t>& found;
    bool wants_all = true;
};

}  // namespace

std::vector<std::uint32_t> spatial_order(const std::vector<Vec3>& points) {
    constexpr double cells = 255;
    Bounds all;
    for (const Vec3& point : points) all.add(point);
    const double scale = std::isnormal(all.radius()) ? cells / (2 * all.radius()) : 0;
    std::vector<std::uint64_t> keys(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const glm::u16vec3 cell(scale > 0 ? (points[i] - all.low) * scale : Vec3(0));
        keys[i] = glm::bitfieldInterleave(cell) << 32U | i;
    }
    std::ranges::sort(keys);
    return {keys.begin(), keys.end()};
}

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

void PointTree::find_within(const Vec3& position, double radius, std::vector<std::uint32_t>& found) const {
    found.clear();
    RadiusResultSet results{std::nextafter(radius * radius, infinity), found};
    if (!points_.empty()) index_->tree.findNeighbors(results, &position.x, {});
}

bool PointTree::has_within(const Vec3& position, double radius) const {
    std::vector<std::uint32_t> found;
    RadiusResultSet results{std::nextafter(radius * radius, infinity), found, false};
    if (!points_.empty()) index_->tree.findNeighbors(results, &position.x, {});
    return !found.empty();
}

}  // namespace oscar::geometry
