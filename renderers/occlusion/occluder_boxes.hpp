// A few boxes that bound all instances, to prove without tracing that a ray is unoccluded. Every ray in
// question must leave its surface on the side of the normal.

#if defined(OSCAR_OCCLUDER_BOXES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_OCCLUDER_BOXES
#undef OSCAR_OCCLUDER_BOXES
#else
#define OSCAR_OCCLUDER_BOXES
#endif

#include <vector>

#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class OccluderBoxes {
public:
    explicit OccluderBoxes(const Surfaces& surfaces);

    /// The subset of `lanes` that may have an occluder in a cone. `spread` is the tangent of its half-angle.
    LaneMask may_hit_in_cone(LaneMask lanes, const Vectors& position, const Vectors& normal,
                             const Vectors& axis, const Floats& spread) const;

private:
    struct Box {
        Vec3f middle;
        glm::mat3 half_edges;
    };

    std::vector<Box> boxes_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
