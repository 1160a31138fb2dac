// The direction and strength of a lamp's light at surface points, and the highlight that it makes.

#if defined(OSCAR_LAMP_LIGHT) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LAMP_LIGHT
#undef OSCAR_LAMP_LIGHT
#else
#define OSCAR_LAMP_LIGHT
#endif

#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A lamp's light as it arrives at some points, as if it all came from the lamp's middle.
struct IncidentLight {
    Vectors direction;
    Floats distance;
    Floats strength;  ///< Multiplies the lamp's colour.
    Floats spread;    ///< The sine of the lamp's angular radius.
};

/// The fraction of a spotlight's intensity at an angle with this cosine.
template <class T>
T spot_falloff(const Lamp& lamp, const T& cosine) {
    return smoothstep01((cosine - lamp.cone.y) / std::max(lamp.cone.x - lamp.cone.y, 1e-5F));
}

inline IncidentLight incident_light(const Lamp& lamp, const Vectors& position) {
    if (lamp.kind == LightKind::distant) return {lamp.towards, far_away, 1, lamp.radius};
    const Vectors offset = Vectors(lamp.position) - position;
    const Floats squared = offset.dot(offset) + 1e-20F;
    const Floats distance = sqrt(squared);
    const Vectors direction = offset * (1 / distance);
    const Floats cosine = direction.dot(lamp.towards);
    const float radius_squared = lamp.radius * lamp.radius;
    const Floats spread = min(lamp.radius / distance, Floats(1));
    // An area light is treated as a disc, whose light stays finite however near it is.
    if (lamp.kind == LightKind::area)
        return {direction, distance, max(cosine, Floats(0)) / (squared + radius_squared), spread};
    return {direction, distance,
            (lamp.kind == LightKind::spot ? spot_falloff(lamp, cosine) : 1) /
                max(squared, Floats(radius_squared)),
            spread};
}

/// The highlight of a plain surface, from the cosine between its normal and the half-way vector.
template <class T>
T plain_highlight(T cosine) {
    using std::max;
    cosine = max(cosine, T(0.5F));  // lower ones would end as denormals, which are slow
    for (int i = 0; i < 6; ++i) cosine *= cosine;
    return 0.35F * cosine;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
