// Low-discrepancy numbers in [0, 1) for one path of one pixel. Each pair is stratified over the pixel's
// paths: Sobol's first two dimensions, shuffled and scrambled anew for each pair, as Burley (2020) describes.

#if defined(OSCAR_SAMPLER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_SAMPLER
#undef OSCAR_SAMPLER
#else
#define OSCAR_SAMPLER
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "base/math.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class Sampler {
public:
    Sampler() = default;
    Sampler(glm::ivec2 pixel, std::uint32_t path)
        : seed_(hash(pixel.x * 0x8DA6B343U + pixel.y * 0xD8163841U)), reversed_path_(reversed(path)) {}

    /// The same `dimension` gives the same pair.
    Vec2f sample_2d(std::uint32_t dimension) const {
        const std::uint32_t seed = hash(seed_ + dimension * 0x9E3779B9U);
        const std::uint32_t first = reversed(scrambled(reversed_path_, seed));
        // The second dimension's matrix is Pascal's triangle, modulo 2.
        std::uint32_t second = first ^ (first >> 1U & 0x55555555U);
        second ^= second >> 2U & 0x33333333U;
        second ^= second >> 4U & 0x0F0F0F0FU;
        second ^= second >> 8U & 0x00FF00FFU;
        second ^= second >> 16U;
        const auto fraction = [](std::uint32_t digits) {
            return static_cast<float>(reversed(digits) >> 8U) * 0x1p-24F;
        };
        return {fraction(scrambled(first, seed * 0x2C1B3C6DU + 1)),
                fraction(scrambled(second, seed * 0x297A2D39U + 2))};
    }

private:
    static std::uint32_t hash(std::uint32_t bits) {
        bits = (bits ^ bits >> 16U) * 0x7FEB352DU;
        bits = (bits ^ bits >> 15U) * 0x846CA68BU;
        return bits ^ bits >> 16U;
    }
    static std::uint32_t reversed(std::uint32_t bits) {
        bits = __builtin_bswap32(bits);
        bits = (bits & 0x0F0F0F0FU) << 4U | (bits >> 4U & 0x0F0F0F0FU);
        bits = (bits & 0x33333333U) << 2U | (bits >> 2U & 0x33333333U);
        return (bits & 0x55555555U) << 1U | (bits >> 1U & 0x55555555U);
    }
    /// Owen scrambling of reversed bits: each bit is flipped by a hash of the bits below it.
    static std::uint32_t scrambled(std::uint32_t bits, std::uint32_t seed) {
        bits ^= bits * 0x3D20ADEAU;
        bits = (bits + seed) * (seed >> 16U | 1U);
        bits ^= bits * 0x05526C56U;
        return bits ^ bits * 0x53A22864U;
    }

    std::uint32_t seed_ = 0;
    std::uint32_t reversed_path_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
