// The path tracer's floating-point picture, with the guide channels that its denoiser needs.

#if defined(OSCAR_ACCUMULATION_BUFFER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_ACCUMULATION_BUFFER
#undef OSCAR_ACCUMULATION_BUFFER
#else
#define OSCAR_ACCUMULATION_BUFFER
#endif

#include <hwy/highway.h>

#include <vector>

#include "base/math.hpp"
#include "stage/image.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The result of one path, or the sum or mean of a pixel's paths.
struct PathResult {
    Vec3f color{0};  ///< Linear, and premultiplied by `coverage`.
    float coverage = 0;
    // The first surface that the path hit, which guides the denoiser.
    Vec3f albedo{0};
    Vec3f normal{0};  ///< 0 for the background.
    float depth = 0;

    void add(const PathResult& other, float weight) {
        color += other.color * weight;
        coverage += other.coverage * weight;
        albedo += other.albedo * weight;
        normal += other.normal * weight;
        depth += other.depth * weight;
    }
};

/// A path-traced picture before it is made an Image.
struct AccumulationBuffer {
    struct Pixel {
        PathResult mean;
        float variance = 0;  ///< The variance of the mean's brightness.
    };

    Size size;
    std::vector<Pixel> pixels;
};

/// Smooths noise, but not across silhouettes, colour edges or shadows. `pixel_size` is at a depth of 1.
void denoise(AccumulationBuffer& buffer, float pixel_size);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
