#pragma once

// A few boxes that bound all instances, to prove without tracing that a ray is unoccluded. Every ray in
// question must leave its surface on the side of the normal.

#include <vector>

#include "renderers/tracing/embree_world.hpp"

namespace oscar::renderers {

class OccluderBoxes {
public:
    OccluderBoxes(const Scenery& scenery, const EmbreeWorld& world);

    /// The subset of `lanes` that may have an occluder within `reach`.
    LaneMask may_hit_within(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                            float reach) const;
    /// The subset of `lanes` that may have an occluder in a cone. `spread` is the tangent of its half-angle.
    LaneMask may_hit_in_cone(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                             const Vectors& axis, const Floats& spread) const;

private:
    struct Box {
        Vec3f middle;
        glm::mat3 half_edges;
    };

    LaneMask may_hit(LaneMask lanes, const Vectors& position, const Vectors& normal,
                     const auto& is_clear) const;

    std::vector<Box> boxes_;
};

}  // namespace oscar::renderers
