#pragma once

#include <vector>

#include "renderers/tracing/embree_world.hpp"

namespace oscar {

/// A few boxes that hold all things, for telling without a ray that nothing is in the way. All rays in
/// question leave a surface on the side of its normal.
class Obstacles {
public:
    Obstacles(const Scenery& scenery, const EmbreeWorld& world);

    /// Those of `lanes` that may have something within `reach`.
    LaneMask may_be_near(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                         float reach) const;
    /// Those that may have something in a cone. `spread` is the tangent of half its angle.
    LaneMask may_be_towards(const LaneMask& lanes, const Vectors& position, const Vectors& normal,
                            const Vectors& axis, const Floats& spread) const;

private:
    struct Box {
        Vec3f middle;
        glm::mat3 half_edges;
    };

    LaneMask may_be_met(LaneMask lanes, const Vectors& position, const Vectors& normal,
                        const auto& is_clear) const;

    std::vector<Box> boxes_;
};

}  // namespace oscar
