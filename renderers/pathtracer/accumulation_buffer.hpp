// The path tracer's floating-point picture, with the guide channels that its denoiser needs.

#if defined(OSCAR_ACCUMULATION_BUFFER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_ACCUMULATION_BUFFER
#undef OSCAR_ACCUMULATION_BUFFER
#else
#define OSCAR_ACCUMULATION_BUFFER
#endif

#include <hwy/highway.h>

#include <vector>

#include "base/for_each_index.hpp"
#include "base/interrupt.hpp"
#include "base/math.hpp"
#include "stage/image.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// A path-traced picture before it is made an Image.
struct AccumulationBuffer {
    /// The means of a pixel's PathResults.
    struct Pixel {
        /// The variance of the mean's brightness.
        float variance() const { return count > 1 ? squares / (count * (count - 1)) : 1; }

        Vec3f color{0};
        float coverage = 0;
        Vec3f albedo{0};
        Vec3f normal{0};
        float depth = 0;
        float count = 0;
        float squares = 0;  ///< The sum of the squared deviations of the paths' brightness from its mean.
    };

    explicit AccumulationBuffer(Size size)
        : extent(size.width, size.height), pixels(static_cast<std::size_t>(size.width) * size.height) {}

    /// Beyond the picture, that of the nearest pixel.
    std::size_t index(glm::ivec2 at) const {
        at = glm::clamp(at, glm::ivec2(0), extent - 1);
        return static_cast<std::size_t>(at.y) * extent.x + at.x;
    }
    void for_each_row(const auto& work) const {
        for_each_index(extent.y, [&](std::size_t y) {
            check_interrupt();
            work(static_cast<int>(y));
        });
    }

    glm::ivec2 extent;
    std::vector<Pixel> pixels;
};

/// Smooths noise, but not across silhouettes, colour edges or shadows. `pixel_size` is at a depth of 1.
void denoise(AccumulationBuffer& buffer, float pixel_size);
/// For each pixel, the variance that would be left after smoothing among its near neighbours.
std::vector<float> denoised_variances(const AccumulationBuffer& buffer, float pixel_size);

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
