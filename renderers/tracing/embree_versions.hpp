// The calls that differ between Embree 3 and 4, and with the size of a packet. No packet is marked as
// coherent: with AVX-512, Debian's Embree 3 can then loop for ever on rays of different octants.

#if defined(OSCAR_EMBREE_VERSIONS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_EMBREE_VERSIONS
#undef OSCAR_EMBREE_VERSIONS
#else
#define OSCAR_EMBREE_VERSIONS
#endif

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Embree aborts on a ray with a larger component, or with a NaN.
inline constexpr float max_ray_component = 1e18F;

#if HWY_MAX_BYTES == 64
using RayPacket = RTCRay16;
using RayHitPacket = RTCRayHit16;
inline constexpr auto intersect_packet = rtcIntersect16;
inline constexpr auto occlude_packet = rtcOccluded16;
#else
using RayPacket = RTCRay8;
using RayHitPacket = RTCRayHit8;
inline constexpr auto intersect_packet = rtcIntersect8;
inline constexpr auto occlude_packet = rtcOccluded8;
#endif

#if RTC_VERSION_MAJOR == 3

using RayContext = RTCIntersectContext;

inline RayContext* initialized(RayContext& context) {
    rtcInitIntersectContext(&context);
    return &context;
}

inline void intersect(const int* live, RTCScene scene, RayHitPacket& packet, RayContext& context) {
    intersect_packet(live, scene, initialized(context), &packet);
}

inline void occlude(const int* live, RTCScene scene, RayPacket& packet) {
    RayContext context;
    occlude_packet(live, scene, initialized(context), &packet);
}

#else

using RayContext = RTCRayQueryContext;

inline void intersect(const int* live, RTCScene scene, RayHitPacket& packet, RayContext& context) {
    rtcInitRayQueryContext(&context);
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &context;
    intersect_packet(live, scene, &packet, &arguments);
}

inline void occlude(const int* live, RTCScene scene, RayPacket& packet) {
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    occlude_packet(live, scene, &packet, &arguments);
}

#endif

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
