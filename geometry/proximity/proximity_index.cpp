#include "geometry/proximity/proximity_index.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace oscar::geometry {

namespace {

template <class T>
std::vector<T> in_order(std::vector<T> items, const std::vector<std::uint32_t>& order) {
    std::vector<T> sorted;
    sorted.reserve(order.size());
    for (const std::uint32_t index : order) sorted.push_back(std::move(items[index]));
    return sorted;
}

}  // namespace

void ProximityIndex::reserve(std::size_t pieces) {
    pieces_.reserve(pieces);
    placements_.reserve(pieces);
    boxes_.reserve(pieces);
}

void ProximityIndex::add_point(std::uint32_t object, const Vec3& position) {
    if (!std::isfinite(position.x + position.y + position.z)) return;
    pieces_.push_back({&lone_point(), object});
    placements_.emplace_back(position);
    boxes_.push_back({position, position});
}

void ProximityIndex::add_shape(std::uint32_t object, const ProximityShape& shape, Placement&& placement) {
    const Mat3& axes = placement.axes;
    const Vec3& scales = placement.scales;
    const Mat3 linear = placement.shear ? axes * *placement.shear
                                        : Mat3(axes[0] * scales.x, axes[1] * scales.y, axes[2] * scales.z);
    const Vec3 centre = placement.origin + linear * shape.bounds.centre();
    const Vec3 half = magnitudes(linear) * (shape.bounds.high - shape.bounds.low) * 0.5;
    if (shape.bounds.empty() || !std::isfinite(glm::dot(centre, half))) return;
    pieces_.push_back({&shape, object, pieces_.empty() || pieces_.back().object != object});
    placements_.push_back(std::move(placement));
    boxes_.push_back({centre - half, centre + half});
}

void ProximityIndex::tabulate_crowds() {
    std::unordered_map<const ProximityShape*, std::size_t> counts;
    for (const Piece& piece : pieces_) ++counts[piece.shape];
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
        if (counts[pieces_[i].shape] >= min_crowd)
            pieces_[i].shape = &pieces_[i].shape->in_crowd(placements_[i]);
    }
}

void ProximityIndex::build() {
    tree_ = WideBoxTree(std::exchange(boxes_, {}));
    pieces_ = in_order(std::move(pieces_), tree_.order());
    placements_ = in_order(std::move(placements_), tree_.order());
}

std::span<ProximityIndex::Found> ProximityIndex::find_within(const Vec3& position, double radius) {
    const std::span<const std::uint32_t> near = tree_.find_near(position, radius);
    if (near.size() > found_.size()) {
        candidates_.resize(near.size());
        nearest_.resize(near.size());
        found_.resize(near.size());
    }
    // Neighbours in the list that share a shape are measured together.
    for (std::size_t first = 0, end = 0; first < near.size(); first = end) {
        const ProximityShape* shape = pieces_[near[first]].shape;
        for (; end < near.size() && pieces_[near[end]].shape == shape; ++end) {
            candidates_[end] = &placements_[near[end]];
            __builtin_prefetch(candidates_[end]);
            __builtin_prefetch(&candidates_[end]->scales);
        }
        shape->nearest_of_each({&candidates_[first], end - first}, position, radius, &nearest_[first]);
    }
    std::size_t count = 0;
    std::size_t objects = 0;
    for (std::size_t i = 0; i < near.size(); ++i) {
        found_[count] = {nearest_[i], pieces_[near[i]].object};
        objects += pieces_[near[i]].is_first ? 1 : 0;
        count += nearest_[i].distance <= radius ? 1 : 0;
    }
    const std::span found = std::span(found_).first(count);
    return objects == near.size() ? found : nearest_of_each_object(found);
}

std::span<ProximityIndex::Found> ProximityIndex::nearest_of_each_object(std::span<Found> found) {
    std::uint32_t count = 0;
    for (const Found one : found) {
        if (one.object >= entry_of_object_.size()) entry_of_object_.resize(one.object + 1);
        // An entry that is left from an earlier search lies beyond the count, or leads to another object.
        std::uint32_t& entry = entry_of_object_[one.object];
        if (entry >= count || found[entry].object != one.object) {
            found[entry = count++] = one;
        } else if (one.distance < found[entry].distance) {
            found[entry] = one;
        }
    }
    return found.first(count);
}

}  // namespace oscar::geometry
