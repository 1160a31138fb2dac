#include "renderers/pathtracer/path_tracer.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <bit>

#include "base/interrupt.hpp"
#include "renderers/common/srgb_pixels.hpp"
#include "renderers/pathtracer/path_integrator.hpp"
#include "stage/pictures/panorama.hpp"

// Paths are traced in rounds that each double the count. After a round, a block of pixels stops unless it or
// a neighbour is still noisy. With motion blur, each round samples shutter times that no other round has.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int first_round = 16;
constexpr int max_shutter_samples = 64;

class AdaptiveSampler {
public:
    explicit AdaptiveSampler(Size size)
        : buffer{size,
                 std::vector<AccumulationBuffer::Pixel>(static_cast<std::size_t>(size.width) * size.height)},
          extent_(size.width, size.height),
          blocks_((extent_ + PathIntegrator::block - 1) / PathIntegrator::block),
          counts_(static_cast<std::size_t>(blocks_.x) * blocks_.y),
          is_active_(counts_.size(), 1) {}

    /// Traces every `stride`th path from `first` up to `end`, in each active block.
    void trace(const PathIntegrator& paths, int first, int end, int stride) {
        for_each_block([&](glm::ivec2 block, std::size_t index) {
            for (int number = first; number < end && is_active_[index] != 0; number += stride) {
                const Packet<PathResult> results = paths.trace(block * PathIntegrator::block, number);
                const float weight = 1.0F / static_cast<float>(++counts_[index]);
                for_each_pixel(block, [&](AccumulationBuffer::Pixel& pixel, int lane) {
                    // Welford's algorithm: `variance` holds the sum of squares until `finish`.
                    const float change = luminance_of(results[lane]) - luminance_of(pixel.mean);
                    pixel.variance += change * change * (1 - weight);
                    PathResult step = results[lane];
                    step.add(pixel.mean, -1);
                    pixel.mean.add(step, weight);
                });
            }
        });
    }

    /// Deactivates the blocks that have converged. Returns false once none is active.
    bool keep_noisy_blocks(float limit) {
        std::vector<float> noise(counts_.size());
        for_each_block([&](glm::ivec2 block, std::size_t index) {
            for_each_pixel(block, [&](const AccumulationBuffer::Pixel& pixel, int) {
                const float deviation = std::sqrt(pixel.variance) / static_cast<float>(counts_[index]);
                const float light = std::max(luminance(pixel.mean.color) + 1 - pixel.mean.coverage, 0.01F);
                // The noise as perceived: sRGB is steep in the dark, and clips above white.
                const float perceived = light - 3 * deviation > 1 ? 0 : 0.44F * deviation / std::sqrt(light);
                noise[index] += perceived * perceived / packet_size;
            });
        });
        for_each_block([&](glm::ivec2 block, std::size_t index) {
            float worst = noise[index];
            for (int near = 0; near < 9; ++near) {
                const glm::ivec2 other =
                    glm::clamp(block + glm::ivec2(near % 3, near / 3) - 1, glm::ivec2(0), blocks_ - 1);
                worst = std::max(worst, noise[static_cast<std::size_t>(other.y) * blocks_.x + other.x] / 4);
            }
            is_active_[index] = worst >= limit * limit ? 1 : 0;
        });
        return std::ranges::count(is_active_, 1) > 0;
    }

    void finish() {
        for_each_block([&](glm::ivec2 block, std::size_t index) {
            const auto count = static_cast<float>(counts_[index]);
            for_each_pixel(block, [&](AccumulationBuffer::Pixel& pixel, int) {
                pixel.variance = count > 1 ? pixel.variance / (count * (count - 1)) : 1;
            });
        });
    }

    AccumulationBuffer buffer;

private:
    /// Includes the background that would show through, so that a shadow on transparency has variance.
    static float luminance_of(const PathResult& result) {
        return luminance(result.color) - result.coverage / 2;
    }

    void for_each_block(const auto& work) const {
        tbb::parallel_for(0, blocks_.y, [&](int y) {
            for (int x = 0; x < blocks_.x; ++x) {
                check_interrupt();
                work({x, y}, static_cast<std::size_t>(y) * blocks_.x + x);
            }
        });
    }

    void for_each_pixel(glm::ivec2 block, const auto& work) {
        for (int lane = 0; lane < packet_size; ++lane) {
            const glm::ivec2 at = block * PathIntegrator::block +
                                  glm::ivec2(lane % PathIntegrator::block.x, lane / PathIntegrator::block.x);
            if (at.x < extent_.x && at.y < extent_.y)
                work(buffer.pixels[static_cast<std::size_t>(at.y) * extent_.x + at.x], lane);
        }
    }

    glm::ivec2 extent_;
    glm::ivec2 blocks_;
    std::vector<int> counts_;
    std::vector<char> is_active_;
};

}  // namespace

Image trace_paths(const Shot& shot, const Exposure& exposure, EmbreeWorld& world) {
    const RenderSettings& settings = shot.settings;
    const auto wanted_moments = static_cast<int>(std::bit_ceil(
        static_cast<unsigned>(std::min<double>(exposure.motion_in_pixels() + 1, max_shutter_samples))));
    AdaptiveSampler sampler(settings.size);
    float pixel_size = 0;
    double offset = 0.5;
    for (int done = 0; done < settings.samples &&
                       (done == 0 || sampler.keep_noisy_blocks(static_cast<float>(settings.noise)));) {
        const int end = std::min(std::max({2 * done, first_round, wanted_moments / 2}), settings.samples);
        const int moments = std::min(wanted_moments, end - done);
        for (int moment = 0; moment < moments; ++moment) {
            exposure.with_scenery_at((moment + offset) / moments, {}, [&](const Scenery& scenery) {
                pixel_size = scenery.pixel_size;
                sampler.trace(PathIntegrator(scenery, world), done + moment, end, moments);
            });
        }
        offset = glm::fract(offset + 0.618034);
        done = end;
    }
    sampler.finish();
    if (settings.denoise) denoise(sampler.buffer, pixel_size);

    Image image(settings.size);
    for (std::size_t i = 0; i < sampler.buffer.pixels.size(); ++i) {
        const PathResult& mean = sampler.buffer.pixels[i].mean;
        encode_pixel(&image.pixels[i * Image::channels],
                     {mean.color, shot.background.empty() ? mean.coverage : 1});
    }
    return image;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
