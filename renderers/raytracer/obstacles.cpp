#include "renderers/raytracer/obstacles.hpp"

#include <algorithm>

namespace oscar {

Obstacles::Obstacles(const Scenery& scenery, const EmbreeWorld& world) {
    for (const Scenery::Thing& thing : scenery.things) {
        const Bounds own = world.bounds_of(*thing.geometry);
        if (own.empty()) continue;
        const Vec3 half = (own.high - own.low) / 2.0;
        const Mat3 axes(thing.transform);
        boxes_.push_back({transform_point(thing.transform, own.centre()),
                          Mat3(axes[0] * half.x, axes[1] * half.y, axes[2] * half.z)});
    }
    // Testing more boxes would take as long as tracing the rays, so the smallest are merged into one.
    constexpr std::size_t most_boxes = 32;
    if (boxes_.size() <= most_boxes) return;
    const auto reach_of = [](const Box& box) {
        return glm::abs(box.half_edges[0]) + glm::abs(box.half_edges[1]) + glm::abs(box.half_edges[2]);
    };
    std::ranges::stable_sort(boxes_, std::greater(),
                             [&](const Box& box) { return glm::length(reach_of(box)); });
    Bounds rest;
    for (; boxes_.size() >= most_boxes; boxes_.pop_back())
        rest.add(Bounds{boxes_.back().middle - reach_of(boxes_.back()),
                        boxes_.back().middle + reach_of(boxes_.back())});
    const Vec3 half = (rest.high - rest.low) / 2.0;
    boxes_.insert(boxes_.begin(), {rest.centre(), Mat3({half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z})});
}

LaneMask Obstacles::may_be_met(LaneMask lanes, const Vectors& position, const Vectors& normal,
                               const auto& is_clear) const {
    LaneMask met(false);
    for (auto box = boxes_.begin(); box != boxes_.end() && any_of(lanes); ++box) {
        const Vectors offset = Vectors(box->middle) - position;
        // The distance along a direction at which the box starts.
        const auto gap = [&](const Vectors& way) {
            return way.dot(offset) - abs(way.dot(box->half_edges[0])) - abs(way.dot(box->half_edges[1])) -
                   abs(way.dot(box->half_edges[2]));
        };
        const LaneMask is_in_the_way = lanes && !(gap(normal * Floats(-1)) > 0 || is_clear(offset, gap));
        met = met || is_in_the_way;
        lanes = lanes && !is_in_the_way;
    }
    return met;
}

LaneMask Obstacles::may_be_near(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                                float reach) const {
    return may_be_met(lanes, position, normal,
                      [&](const Vectors& offset, const auto& gap) { return gap(offset.unit()) > reach; });
}

LaneMask Obstacles::may_be_towards(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                                   const Vectors& axis, const Floats& spread) const {
    return may_be_met(lanes, position, normal, [&](const Vectors& offset, const auto& gap) {
        // The box is clear if it lies beyond the cone's tangent plane on the box's side.
        return gap(axis.cross(offset).cross(axis).unit() - axis * spread) > 0;
    });
}

}  // namespace oscar
