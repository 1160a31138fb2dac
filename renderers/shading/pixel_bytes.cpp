#include "renderers/shading/pixel_bytes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// From 0 to 255. A polynomial in the fourth root is within 0.02 of sRGB's curve, and quicker than a table.
HWY_INLINE Floats encoded(const Floats& linear) {
    const Floats light = clamped(linear, 0, 1);
    const Floats root = sqrt(sqrt(light));
    const Floats curve =
        (((20.936225F * root - 85.698309F) * root + 286.08652F) * root + 50.212269F) * root - 16.517188F;
    return choose(light > 0.0031308F, curve, light * (12.92F * 255));
}

HWY_INLINE Ints rounded(const Floats& level) {
    return truncated(level + 0.5F);
}

}  // namespace

Ints pixel_bytes(const Vectors& linear) {
    constexpr int opaque = -(1 << 24);
    return rounded(encoded(linear.x)) | rounded(encoded(linear.y)) << 8 | rounded(encoded(linear.z)) << 16 |
           opaque;
}

Ints pixel_bytes(const Vectors& linear, const Floats& coverage) {
    const Vectors straight = linear * (1 / max(coverage, 1e-6F));
    const Floats alpha = clamped(coverage, 0, 1);
    return rounded(encoded(straight.x) * alpha) | rounded(encoded(straight.y) * alpha) << 8 |
           rounded(encoded(straight.z) * alpha) << 16 | rounded(255 * alpha) << 24;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
