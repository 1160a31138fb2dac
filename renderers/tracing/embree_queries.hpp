// Hands a packet's live rays to one of Embree's trees.

#if defined(OSCAR_EMBREE_QUERIES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_EMBREE_QUERIES
#undef OSCAR_EMBREE_QUERIES
#else
#define OSCAR_EMBREE_QUERIES
#endif

#include "renderers/tracing/embree_callbacks.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The live rays with no coordinate beyond `limit`. No other ray may be live in a query.
inline LaneMask are_traceable(const Rays& rays, float limit) {
    LaneMask are_valid = rays.live() && rays.near >= 0;
    for (int axis = 0; axis < 3; ++axis)
        are_valid = are_valid && abs(rays.origin[axis]) < limit && abs(rays.direction[axis]) < limit;
    return are_valid;
}

/// The hits go to `query`.
void find_hits_in(RTCScene tree, const Rays& rays, HitQuery& query);
LaneMask are_blocked_in(RTCScene tree, const Rays& rays);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
