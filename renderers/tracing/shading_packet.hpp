// Evaluates a bound material for a whole packet of hits at once.

#if defined(OSCAR_SHADING_PACKET) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SHADING_PACKET
#undef OSCAR_SHADING_PACKET
#else
#define OSCAR_SHADING_PACKET
#endif

#include "renderers/common/bound_material.hpp"
#include "renderers/tracing/embree_world.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A ShadingPoint in each lane.
struct ShadingPacket {
    static ShadingPacket of(const Packet<ShadingPoint>& each);

    Vectors normal;
    Vectors color;
    Floats opacity;
    Floats metal;
    Floats roughness;
    Floats emission;
};

/// The SIMD form of `BoundMaterial::shade`, for a material that needs no footprint.
ShadingPacket shade_packet(const BoundMaterial& material, const LaneIndices& primitives, const Hits& hits,
                           const Vectors& geometric_normals);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
