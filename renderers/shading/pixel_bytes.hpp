// Encodes packets of linear colours as 8-bit sRGB pixels.

#if defined(OSCAR_PIXEL_BYTES) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PIXEL_BYTES
#undef OSCAR_PIXEL_BYTES
#else
#define OSCAR_PIXEL_BYTES
#endif

#include "renderers/tracing/lane_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

Ints pixel_bytes(const Vectors& linear);
/// Both the colours and the resulting pixels are premultiplied by `coverage`.
Ints pixel_bytes(const Vectors& linear, const Floats& coverage);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
