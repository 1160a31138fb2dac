// Gives more paths to the pixels that are still noisy, and keeps their means.

#if defined(OSCAR_ADAPTIVE_SAMPLER) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_ADAPTIVE_SAMPLER
#undef OSCAR_ADAPTIVE_SAMPLER
#else
#define OSCAR_ADAPTIVE_SAMPLER
#endif

#include "renderers/pathtracer/accumulation_buffer.hpp"
#include "renderers/pathtracer/path_integrator.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class AdaptiveSampler {
public:
    explicit AdaptiveSampler(Size size) : buffer(size), is_active_(buffer.pixels.size(), 1) {}

    /// Traces every `stride`th path from `first` up to `end`, in each active pixel.
    void trace(const PathIntegrator& integrator, int first, int end, int stride);
    /// Deactivates the pixels that have converged. Returns false once none is active. `pixel_size`
    /// is at a depth of 1.
    bool keep_noisy_pixels(const RenderSettings& settings, float pixel_size);

    AccumulationBuffer buffer;

private:
    std::vector<std::int32_t> active_pixels(glm::ivec2 corner) const;

    std::vector<char> is_active_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
