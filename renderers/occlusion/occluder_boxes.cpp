#include "renderers/occlusion/occluder_boxes.hpp"

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

OccluderBoxes::OccluderBoxes(const Surfaces& surfaces) {
    for (std::uint32_t i = 0; i < surfaces.scenery.instances.size(); ++i) {
        const Scenery::SceneInstance& object = surfaces.scenery.instances[i];
        const Bounds& own = surfaces.bounds(i);
        if (own.empty()) continue;
        const Vec3 half = (own.high - own.low) / 2.0;
        const Mat3 axes(object.transform);
        boxes_.push_back({transform_point(object.transform, own.centre()),
                          Mat3(axes[0] * half.x, axes[1] * half.y, axes[2] * half.z)});
    }
    // Testing more boxes would take as long as tracing the rays, so the smallest are merged into one.
    constexpr std::size_t max_boxes = 32;
    if (boxes_.size() <= max_boxes) return;
    const auto half_extent_of = [](const Box& box) {
        return glm::abs(box.half_edges[0]) + glm::abs(box.half_edges[1]) + glm::abs(box.half_edges[2]);
    };
    std::ranges::stable_sort(boxes_, std::greater(),
                             [&](const Box& box) { return glm::length(half_extent_of(box)); });
    Bounds rest;
    for (; boxes_.size() >= max_boxes; boxes_.pop_back())
        rest.add(Bounds{boxes_.back().middle - half_extent_of(boxes_.back()),
                        boxes_.back().middle + half_extent_of(boxes_.back())});
    const Vec3 half = (rest.high - rest.low) / 2.0;
    boxes_.insert(boxes_.begin(), {rest.centre(), Mat3({half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z})});
}

LaneMask OccluderBoxes::may_hit_in_cone(LaneMask lanes, const Vectors& position, const Vectors& normal,
                                        const Vectors& axis, const Floats& spread) const {
    LaneMask met(false);
    for (auto box = boxes_.begin(); box != boxes_.end() && any_of(lanes); ++box) {
        const Vectors offset = Vectors(box->middle) - position;
        // The distance along a direction at which the box starts.
        const auto gap = [&](const Vectors& direction) {
            return direction.dot(offset) - abs(direction.dot(box->half_edges[0])) -
                   abs(direction.dot(box->half_edges[1])) - abs(direction.dot(box->half_edges[2]));
        };
        // The box is clear if it lies below the surface, or beyond the cone's tangent plane on its side.
        const LaneMask is_in_the_way =
            lanes &&
            !(gap(normal * Floats(-1)) > 0 || gap(axis.cross(offset).cross(axis).unit() - axis * spread) > 0);
        met = met || is_in_the_way;
        lanes = lanes && !is_in_the_way;
    }
    return met;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
