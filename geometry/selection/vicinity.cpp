#include "geometry/selection/vicinity.hpp"

#include <algorithm>

#include "geometry/chemistry/point_clusters.hpp"

namespace oscar::geometry {

Vicinity::Vicinity(const ParticleSet& geometry, std::span<const std::uint32_t> indices, double distance)
    : cell_(geometry.cell.value_or(PeriodicCell())),
      boundaries_(geometry.cell),
      squared_distance_(distance * distance),
      points_(indices.size()) {
    constexpr std::size_t cluster_size = 6;
    const auto position_at = [&](std::size_t i) { return wrapped(geometry.position(indices[i])); };
    Buffer<Vec3f> rough(indices.size());
    for_each_item(rough.size(), [&](std::size_t i) { rough[i] = position_at(i) - geometry.origin; });
    KeyGroups clusters = clusters_of(rough, cluster_size);
    for_each_item(points_.size(), [&](std::size_t i) { points_[i] = position_at(clusters.items[i]); });
    starts_ = std::move(clusters.starts);
    build_tree();
    for (int axis = 0; axis < 3; ++axis) {
        if (!cell_.wraps.at(axis)) continue;
        for (const Vec3& shift : std::vector(images_))
            images_.insert(images_.end(), {shift + cell_.edges[axis], shift - cell_.edges[axis]});
    }
}

Vec3 Vicinity::wrapped(const Vec3& position) const {
    return boundaries_.is_periodic()
               ? position - cell_.edges * boundaries_.crossings_of(position - cell_.centre())
               : position;
}

void Vicinity::build_tree() {
    std::vector<Bounds> boxes(starts_.size() - 1);
    const auto bound_cluster = [&](std::size_t cluster) {
        for (std::uint32_t i = starts_[cluster]; i < starts_[cluster + 1]; ++i)
            boxes[cluster].add(points_[i]);
    };
    for_each_item(boxes.size(), bound_cluster, 4096);
    levels_.push_back(std::move(boxes));
    while (levels_.back().size() > 1) {
        std::vector<Bounds> above(block_count(levels_.back().size(), branching));
        for (std::size_t i = 0; i < levels_.back().size(); ++i) above[i / branching].add(levels_.back()[i]);
        levels_.push_back(std::move(above));
    }
}

inline bool Vicinity::reaches(const Bounds& box, const Vec3& position) const {
    const Vec3 gap(std::min(std::max(position.x, box.low.x), box.high.x) - position.x,
                   std::min(std::max(position.y, box.low.y), box.high.y) - position.y,
                   std::min(std::max(position.z, box.low.z), box.high.z) - position.z);
    return glm::dot(gap, gap) <= squared_distance_;
}

bool Vicinity::has_near(std::size_t level, std::size_t box, const Vec3& position) const {
    if (level == 0) {
        return std::any_of(points_.begin() + starts_[box], points_.begin() + starts_[box + 1],
                           [&](const Vec3& point) {
                               return glm::dot(point - position, point - position) <= squared_distance_;
                           });
    }
    const std::vector<Bounds>& below = levels_[level - 1];
    for (std::size_t i = box * branching; i < std::min(below.size(), (box + 1) * branching); ++i) {
        if (reaches(below[i], position) && has_near(level - 1, i, position)) return true;
    }
    return false;
}

bool Vicinity::contains(const Vec3& position) const {
    if (points_.empty()) return false;
    const Vec3 inside = wrapped(position);
    return std::ranges::any_of(images_, [&](const Vec3& shift) {
        return reaches(levels_.back()[0], inside + shift) && has_near(levels_.size() - 1, 0, inside + shift);
    });
}

}  // namespace oscar::geometry
