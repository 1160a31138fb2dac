// Samples directions from a point towards a lamp, and evaluates their probability densities.

#if defined(OSCAR_LAMP_SAMPLING) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LAMP_SAMPLING
#undef OSCAR_LAMP_SAMPLING
#else
#define OSCAR_LAMP_SAMPLING
#endif

#include <hwy/highway.h>

#include "renderers/common/scenery.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// One direction from a point to a lamp.
struct LampSample {
    Vec3f direction{0};
    float distance = 0;
    /// Multiplies the lamp's colour to give what a white surface would show if all its light came this way.
    float strength = 0;
    float pdf = 0;  ///< Per steradian. 0 for a lamp with no size.
};

/// `random` holds two uniform numbers between 0 and 1.
LampSample sample_lamp(const Lamp& lamp, const Vec3f& from, const Vec2f& random);
/// The sample for a given direction. Its strength is 0 if the ray misses the lamp.
LampSample evaluate_lamp(const Lamp& lamp, const Vec3f& from, const Vec3f& direction);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
