// The filter, bounds and intersection callbacks that Embree calls while it builds and traces.

#if defined(OSCAR_EMBREE_CALLBACKS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_EMBREE_CALLBACKS
#undef OSCAR_EMBREE_CALLBACKS
#else
#define OSCAR_EMBREE_CALLBACKS
#endif

#include "geometry/chemistry/key_groups.hpp"
#include "renderers/tracing/embree_versions.hpp"
#include "renderers/tracing/embree_world.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The state of one `find_next_hits`.
struct HitQuery {
    RayContext context;  ///< Must come first, since Embree hands back its address.
    const Hits* previous;
    std::span<const std::uint32_t> ghosts;  ///< Those of the instances.
    /// The instance whose own tree is being searched, or `Hits::no_hit` for the top-level tree.
    std::uint32_t direct_instance = Hits::no_hit;
    Hits best;
    GatheredVectors normals;  ///< Those of `best`.

    /// Records a hit as a ray's best if it lies behind the previous hit and before the best so far.
    /// `instance_id` is Embree's.
    bool accept_hit(unsigned ray, float distance, std::uint32_t instance_id, std::uint32_t primitive);
};

void filter_triangle_hits(const RTCFilterFunctionNArguments* arguments);

// Callbacks for spheres and, numbered after them, sticks; the user data is their ParticleSet. Embree's
// built-in spheres test one ray at a time and are slower to build. On a stick, `u` is the nearer end, 0 or 1.

void bound_sphere(const RTCBoundsFunctionArguments* arguments);
void intersect_sphere(const RTCIntersectFunctionNArguments* arguments);
void occlude_sphere(const RTCOccludedFunctionNArguments* arguments);

/// Particles too many for a tree with a leaf for each, which takes several times their own memory. Embree is
/// given clusters of them, with these callbacks, and this as the user data.
struct ParticleClusters {
    explicit ParticleClusters(const ParticleSet& all);

    const ParticleSet& particles;
    geometry::KeyGroups primitives;
};

void bound_cluster(const RTCBoundsFunctionArguments* arguments);
void intersect_cluster(const RTCIntersectFunctionNArguments* arguments);
void occlude_cluster(const RTCOccludedFunctionNArguments* arguments);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
