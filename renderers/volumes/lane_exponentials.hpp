// The exponential and the logarithm on lanes, each good to a few parts in a million.

#if defined(OSCAR_LANE_EXPONENTIALS) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LANE_EXPONENTIALS
#undef OSCAR_LANE_EXPONENTIALS
#else
#define OSCAR_LANE_EXPONENTIALS
#endif

#include <numbers>

#include "renderers/tracing/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The fraction of light that gets through an optical depth: e to the minus that.
HWY_INLINE Floats transmittance_of(const Floats& optical_depth) {
    const Floats power = clamped(optical_depth, 0, 40) * -std::numbers::log2e_v<float>;
    const Floats whole = floor(power + 0.5F);
    const Floats x = (power - whole) * std::numbers::ln2_v<float>;
    return (1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120)))))) *
           from_bits((truncated(whole) + 127) << 23);
}

/// For positive numbers.
HWY_INLINE Floats natural_log(const Floats& number) {
    const Floats mantissa = from_bits((to_bits(number) & 0x7FFFFF) | 0x3F800000);
    const Floats x = (mantissa - 1) / (mantissa + 1);
    const Floats square = x * x;
    return to_floats((to_bits(number) >> 23) - 127) * std::numbers::ln2_v<float> +
           2 * x * (1 + square * (1.0F / 3 + square * (0.2F + square * (1.0F / 7 + square * (1.0F / 9)))));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
