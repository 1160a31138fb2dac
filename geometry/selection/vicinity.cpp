#include "geometry/selection/vicinity.hpp"

#include <algorithm>

#include "geometry/chemistry/point_clusters.hpp"

// The members are kept in a tree of boxes. All particles search it in small clusters, which share the way
// down.

namespace oscar::geometry {
namespace {

/// The particles' positions, wrapped into their cell.
class WrappedPositions {
public:
    explicit WrappedPositions(const ParticleSet& particles)
        : particles_(particles), boundaries_(particles.cell) {
        if (!boundaries_.is_periodic()) return;
        centre_ = particles.cell->centre();
        edges_ = particles.cell->edges;
        to_fractions_ = glm::inverse(edges_);
        for (int axis = 0; axis < 3; ++axis) {
            if (!particles.cell->wraps.at(axis)) continue;
            const Vec3& edge = edges_[axis];
            for (const Vec3& shift : std::vector(shifts))
                shifts.insert(shifts.end(), {shift + edge, shift - edge});
        }
    }

    Vec3 operator[](std::size_t index) const {
        const Vec3 position = particles_.position(index);
        const Vec3 fractions = to_fractions_ * (position - centre_);
        if (std::max({std::abs(fractions.x), std::abs(fractions.y), std::abs(fractions.z)}) < 0.5)
            return position;
        return position - edges_ * boundaries_.crossings_of(position - centre_);
    }

    KeyGroups clusters(std::size_t count, std::size_t size, const auto& index_at) const {
        Buffer<Vec3f> points(count);
        for_each_item(count, [&](std::size_t i) { points[i] = (*this)[index_at(i)] - particles_.origin; });
        return clusters_of(points, size);
    }

    std::vector<Vec3> shifts{Vec3(0)};  ///< To the cell itself and to those around it.

private:
    const ParticleSet& particles_;
    PeriodicBoundaries boundaries_;
    Vec3 centre_{0};
    Mat3 edges_{0};
    Mat3 to_fractions_{0};
};

/// Those of a cluster of particles that no member has yet been found near.
struct PendingCluster {
    std::vector<std::pair<Vec3, std::uint32_t>> particles;
    Vec3 shift{0};  ///< To the image that is being tried.
    Bounds bounds;  ///< Of that image.
};

class MemberTree {
public:
    MemberTree(const WrappedPositions& positions, std::span<const std::uint32_t> members, double distance)
        : squared_distance_(distance * distance), points_(members.size()) {
        KeyGroups leaves = positions.clusters(members.size(), 4, [&](std::size_t i) { return members[i]; });
        for_each_item(points_.size(),
                      [&](std::size_t i) { points_[i] = positions[members[leaves.items[i]]]; });
        starts_ = std::move(leaves.starts);
        std::vector<Bounds> boxes(starts_.size() - 1);
        const auto bound_leaf = [&](std::size_t leaf) {
            for (std::uint32_t i = starts_[leaf]; i < starts_[leaf + 1]; ++i) boxes[leaf].add(points_[i]);
        };
        for_each_item(boxes.size(), bound_leaf, 4096);
        levels_.push_back(std::move(boxes));
        while (levels_.back().size() > 1) {
            std::vector<Bounds> above(block_count(levels_.back().size(), branching));
            for (std::size_t i = 0; i < levels_.back().size(); ++i)
                above[i / branching].add(levels_.back()[i]);
            levels_.push_back(std::move(above));
        }
    }

    /// Takes out of the cluster the particles that are near a member after any of the shifts.
    void remove_near(PendingCluster& cluster, std::span<const Vec3> shifts) const {
        Bounds bounds;
        for (const auto& [position, index] : cluster.particles) bounds.add(position);
        for (const Vec3& shift : shifts) {
            if (cluster.particles.empty()) return;
            cluster.shift = shift;
            cluster.bounds = {bounds.low + shift, bounds.high + shift};
            if (reaches(levels_.back()[0], cluster.bounds)) search(levels_.size() - 1, 0, cluster);
        }
    }

private:
    static constexpr std::size_t branching = 4;

    bool reaches(const Bounds& a, const Bounds& b) const {
        const auto gap = [](double ahead, double behind) {
            const double larger = std::max(ahead, behind);
            return (larger + std::abs(larger)) / 2;  // 0 if negative, with no branch to mispredict
        };
        const Vec3 ahead = a.low - b.high;
        const Vec3 behind = b.low - a.high;
        const Vec3 gaps(gap(ahead.x, behind.x), gap(ahead.y, behind.y), gap(ahead.z, behind.z));
        return glm::dot(gaps, gaps) <= squared_distance_;
    }

    void search(std::size_t level, std::size_t box, PendingCluster& cluster) const {
        if (level == 0) return search_leaf(box, cluster);
        const std::vector<Bounds>& below = levels_[level - 1];
        const std::size_t end = std::min(below.size(), (box + 1) * branching);
        for (std::size_t i = box * branching; i < end && !cluster.particles.empty(); ++i) {
            if (reaches(below[i], cluster.bounds)) search(level - 1, i, cluster);
        }
    }

    void search_leaf(std::size_t leaf, PendingCluster& cluster) const {
        const std::span<const Vec3> members(points_.data() + starts_[leaf],
                                            points_.data() + starts_[leaf + 1]);
        std::erase_if(cluster.particles, [&](const auto& particle) {
            const Vec3 image = particle.first + cluster.shift;
            double nearest = infinity;
            for (const Vec3& member : members)
                nearest = std::min(nearest, glm::dot(member - image, member - image));
            return nearest <= squared_distance_;
        });
    }

    double squared_distance_;
    Buffer<Vec3> points_;
    Buffer<std::uint32_t> starts_;  ///< Where each leaf starts in `points_`.
    /// The leaves' boxes, then boxes round `branching` of those, and so on up to one box.
    std::vector<std::vector<Bounds>> levels_;
};

}  // namespace

std::vector<char> vicinity_of(const ParticleSet& particles, std::span<const std::uint32_t> members,
                              double distance) {
    std::vector<char> mask(particles.points.size(), members.empty() ? 0 : 1);
    if (members.empty()) return mask;
    const WrappedPositions positions(particles);
    const MemberTree tree(positions, members, distance);
    const KeyGroups clusters = positions.clusters(mask.size(), 10, [](std::size_t i) { return i; });
    const auto find_far = [&](Block block) {
        std::vector<std::uint32_t> far;
        PendingCluster pending;
        for (std::size_t i = block.begin; i < block.end; ++i) {
            for (const std::uint32_t index : clusters[std::min(i + 1, block.end - 1)])
                __builtin_prefetch(&particles.points[index]);
            pending.particles.clear();
            for (const std::uint32_t index : clusters[i])
                pending.particles.emplace_back(positions[index], index);
            tree.remove_near(pending, positions.shifts);
            for (const auto& [position, index] : pending.particles) far.push_back(index);
        }
        return far;
    };
    // Threads that wrote all over the mask would fight for its cache lines.
    for (const std::vector<std::uint32_t>& far : map_blocks(clusters.size(), find_far, 256)) {
        for (const std::uint32_t index : far) mask[index] = 0;
    }
    return mask;
}

}  // namespace oscar::geometry
