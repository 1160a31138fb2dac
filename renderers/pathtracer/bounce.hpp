// Sends paths on from their surfaces, each by one lobe that is chosen in proportion to its weight.

#if defined(OSCAR_BOUNCE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_BOUNCE
#undef OSCAR_BOUNCE
#else
#define OSCAR_BOUNCE
#endif

#include "renderers/pathtracer/paths.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// Gives the paths in `lanes` their next rays, or ends them. Their hits stay as they are.
void bounce(Paths& paths, const SurfaceHits& points, const Interactions& at, const LaneMask& lanes);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
