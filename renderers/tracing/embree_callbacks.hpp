#pragma once

#include "renderers/tracing/embree_versions.hpp"
#include "renderers/tracing/embree_world.hpp"

// What Embree calls while it traces.

namespace oscar {

/// The state of one `find_next_hits`.
struct Search {
    RayContext context;  ///< First, since Embree hands back its address.
    const Hits* behind;
    Hits best;

    /// Takes a hit for a ray's best, if it lies behind the last and before the best so far.
    bool offer(unsigned ray, float distance, std::uint32_t thing, std::uint32_t primitive);
};

void filter_triangle_hits(const RTCFilterFunctionNArguments* arguments);

// Spheres and, after them, sticks, whose user data is their ParticleSet. Embree's own test one ray at a time
// and are slower to build. On a stick, a hit's `u` is 0 or 1 for the nearer end.

void bound_sphere(const RTCBoundsFunctionArguments* arguments);
void intersect_sphere(const RTCIntersectFunctionNArguments* arguments);
void block_by_sphere(const RTCOccludedFunctionNArguments* arguments);

}  // namespace oscar
