#pragma once

// The calls that differ between Embree 3 and 4.

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace oscar::renderers {

#if RTC_VERSION_MAJOR == 3

using RayContext = RTCIntersectContext;

inline RayContext* initialized(RayContext& context, bool coherent) {
    rtcInitIntersectContext(&context);
    if (coherent) context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    return &context;
}

inline void intersect(const int* live, RTCScene scene, RTCRayHit8& packet, RayContext& context,
                      bool coherent) {
    rtcIntersect8(live, scene, initialized(context, coherent), &packet);
}

inline void occlude(const int* live, RTCScene scene, RTCRay8& packet, bool coherent) {
    RayContext context;
    rtcOccluded8(live, scene, initialized(context, coherent), &packet);
}

#else

using RayContext = RTCRayQueryContext;

inline void intersect(const int* live, RTCScene scene, RTCRayHit8& packet, RayContext& context,
                      bool coherent) {
    rtcInitRayQueryContext(&context);
    RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &context;
    if (coherent) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcIntersect8(live, scene, &packet, &arguments);
}

inline void occlude(const int* live, RTCScene scene, RTCRay8& packet, bool coherent) {
    RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    if (coherent) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcOccluded8(live, scene, &packet, &arguments);
}

#endif

}  // namespace oscar::renderers
