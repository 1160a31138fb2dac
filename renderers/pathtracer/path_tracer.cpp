#include "renderers/pathtracer/path_tracer.hpp"

#include <bit>

#include "renderers/common/srgb_pixels.hpp"
#include "renderers/pathtracer/adaptive_sampler.hpp"

// Paths are traced in rounds that each double the count. After a round, a pixel stops unless it or
// its neighbours are still noisy. With motion blur, each round samples shutter times that no other round has.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int first_round = 16;
constexpr int max_shutter_samples = 64;

}  // namespace

Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world) {
    const RenderSettings& settings = shot.settings;
    const auto wanted_moments = static_cast<int>(std::bit_ceil(
        static_cast<unsigned>(std::min<double>(exposure.motion_in_pixels() + 1, max_shutter_samples))));
    AdaptiveSampler sampler(settings.size);
    std::optional<PanoramaSamples> panorama;
    float pixel_size = 0;
    double offset = 0.5;
    for (int done = 0;
         done < settings.samples && (done == 0 || sampler.keep_noisy_pixels(settings, pixel_size));) {
        const int end = std::min(std::max({2 * done, first_round, wanted_moments / 2}), settings.samples);
        const int moments = std::min(wanted_moments, end - done);
        for (int moment = 0; moment < moments; ++moment) {
            exposure.with_scenery_at((moment + offset) / moments, {}, [&](const Scenery& scenery) {
                pixel_size = scenery.pixel_size;
                if (!panorama) panorama.emplace(scenery);
                sampler.trace(PathIntegrator(scenery, world, *panorama), done + moment, end, moments);
            });
        }
        offset = glm::fract(offset + 0.618034);
        done = end;
    }
    if (settings.denoise) denoise(sampler.buffer, pixel_size);

    Image image(settings.size);
    sampler.buffer.for_each_row([&](int y) {
        for (int x = 0; x < settings.size.width; ++x) {
            const AccumulationBuffer::Pixel& mean = sampler.buffer.pixels[sampler.buffer.index({x, y})];
            encode_pixel(image.pixel(x, y), {mean.color, shot.background.empty() ? mean.coverage : 1});
        }
    });
    return image;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
