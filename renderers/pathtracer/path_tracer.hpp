// Renders a shot at final quality by adaptive path tracing.

#if defined(OSCAR_PATH_TRACER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PATH_TRACER
#undef OSCAR_PATH_TRACER
#else
#define OSCAR_PATH_TRACER
#endif

#include "renderers/common/exposure.hpp"
#include "renderers/tracing/embree_world.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
