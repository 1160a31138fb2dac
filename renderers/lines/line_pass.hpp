// `draw_lines` for a renderer that has bound its scenery's materials already.

#if defined(OSCAR_LINE_PASS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LINE_PASS
#undef OSCAR_LINE_PASS
#else
#define OSCAR_LINE_PASS
#endif

#include "renderers/tracing/surfaces.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

void draw_lines_over(Image& image, const Surfaces& surfaces);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
