// Motion blur and depth of field from a few sharp pictures, each reprojected over its own share of the
// shutter and the lens. Two are drawn at first. How badly one predicts the other says whether more are
// needed, whatever the cause: moving shadows, mirrors, glass, changing shapes, or detail that is uncovered.

#if defined(OSCAR_BLUR) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_BLUR
#undef OSCAR_BLUR
#else
#define OSCAR_BLUR
#endif

#include <functional>

#include "renderers/common/exposure.hpp"
#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class SampleRecording;

/// Draws a sharp picture with the antialiasing of a quality. The recording is null if nothing is blurred.
using DrawSharp = std::function<Image(const Scenery&, Quality, SampleRecording*)>;

Image draw_exposure(const Exposure& exposure, const DrawSharp& draw);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
