// Embree's tree for one geometry, in that geometry's own space.

#if defined(OSCAR_GEOMETRY_BVH) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_GEOMETRY_BVH
#undef OSCAR_GEOMETRY_BVH
#else
#define OSCAR_GEOMETRY_BVH
#endif

#include <optional>

#include "renderers/tracing/embree_callbacks.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct ReleaseToEmbree {
    void operator()(RTCDevice device) const { rtcReleaseDevice(device); }
    void operator()(RTCScene scene) const { rtcReleaseScene(scene); }
    void operator()(RTCGeometry shape) const { rtcReleaseGeometry(shape); }
};
using DeviceHandle = std::unique_ptr<RTCDeviceTy, ReleaseToEmbree>;
using SceneHandle = std::unique_ptr<RTCSceneTy, ReleaseToEmbree>;
using GeometryHandle = std::unique_ptr<RTCGeometryTy, ReleaseToEmbree>;

SceneHandle new_scene(RTCDevice device, RTCBuildQuality quality);
void build_tree(RTCScene scene);

class GeometryBvh {
public:
    /// A transient BVH is built by the quick method, and cannot be refitted.
    GeometryBvh(RTCDevice device, GeometryPtr geometry, bool is_transient);

    /// Returns false if the BVH cannot be refitted to that geometry. Particles wander, so their BVH is always
    /// rebuilt, by the quick method.
    bool refit(const GeometryPtr& geometry);

    RTCScene scene() const { return scene_.get(); }
    const Bounds& bounds() const { return bounds_; }
    const Geometry& geometry() const { return *geometry_; }

    Identity last_user = 0;

private:
    void describe_particles(const ParticleSet& particles);
    void commit();

    GeometryPtr geometry_;
    std::optional<ParticleClusters> clusters_;
    SceneHandle scene_;
    GeometryHandle shape_;
    Bounds bounds_;
    int refits_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
