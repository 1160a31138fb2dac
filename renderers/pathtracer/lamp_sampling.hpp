// Samples directions from points towards a lamp, and evaluates their probability densities.

#if defined(OSCAR_LAMP_SAMPLING) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LAMP_SAMPLING
#undef OSCAR_LAMP_SAMPLING
#else
#define OSCAR_LAMP_SAMPLING
#endif

#include "renderers/common/scenery.hpp"
#include "renderers/pathtracer/sampler.hpp"
#include "renderers/tracing/lane_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// One direction from each point to a lamp.
struct LampSample {
    Vectors direction;
    Floats distance;
    /// Multiplies the lamp's colour to give what a white surface would show if all its light came this way.
    Floats strength;
    Floats pdf;  ///< Per steradian. 0 for a lamp with no size.
};

LampSample sample_lamp(const Lamp& lamp, const Vectors& from, const SquarePoints& random);
/// The sample for a given direction. Its strength is 0 if the ray misses the lamp.
LampSample evaluate_lamp(const Lamp& lamp, const Vectors& from, const Vectors& direction);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
