#include <oneapi/tbb/parallel_for.h>

#include <array>

#include "base/interrupt.hpp"
#include "renderers/pathtracer/accumulation_buffer.hpp"
#include "stage/color/color.hpp"

// An edge-avoiding wavelet filter, steered by each pixel's variance (Schied and others, 2017). It smooths the
// lighting alone: the albedo is divided out first, so that textures and data stay sharp.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int rounds = 4;
constexpr std::array<float, 3> taps{6, 4, 1};

Vec3f albedo_divisor(const PathResult& mean) {
    return mean.albedo + 0.02F;
}

/// Much like exp(-x), and 0 from 4 on.
float edge_stopping_weight(float x) {
    const float rest = std::max(1 - x / 4, 0.0F);
    return rest * rest * rest * rest;
}

struct NoisyPixel {
    glm::vec4 light;  ///< The lighting without the albedo; alpha is the coverage.
    float variance;
};

struct GuidePixel {
    Vec3f normal;
    float depth;
    Vec2f slope;  ///< The change in depth per pixel.
};

class Denoiser {
public:
    Denoiser(const AccumulationBuffer& buffer, float pixel_size)
        : extent_(buffer.size.width, buffer.size.height),
          pixel_size_(pixel_size),
          pixels_(buffer.pixels.size()),
          guides_(pixels_.size()) {
        for_each_pixel([&](glm::ivec2 at, std::size_t i) {
            const auto& [mean, variance] = buffer.pixels[i];
            const float own = luminance(albedo_divisor(mean));
            pixels_[i] = {{mean.color / albedo_divisor(mean), mean.coverage}, variance / (own * own)};
            const auto slope = [&, depth = mean.depth](glm::ivec2 step) {
                const float before = depth - buffer.pixels[index(at - step)].mean.depth;
                const float after = buffer.pixels[index(at + step)].mean.depth - depth;
                return std::abs(before) < std::abs(after) ? before : after;
            };
            guides_[i] = {mean.normal, mean.depth, {slope({1, 0}), slope({0, 1})}};
        });
    }

    void smooth(int stride) {
        std::vector<NoisyPixel> next(pixels_.size());
        for_each_pixel([&](glm::ivec2 at, std::size_t i) { next[i] = smoothed(at, stride); });
        pixels_ = std::move(next);
    }

    void write_to(AccumulationBuffer& buffer) const {
        for_each_pixel([&](glm::ivec2, std::size_t i) {
            PathResult& mean = buffer.pixels[i].mean;
            mean.color = Vec3f(pixels_[i].light) * albedo_divisor(mean);
            mean.coverage = pixels_[i].light.a;
        });
    }

private:
    std::size_t index(glm::ivec2 at) const {
        at = glm::clamp(at, glm::ivec2(0), extent_ - 1);
        return static_cast<std::size_t>(at.y) * extent_.x + at.x;
    }

    void for_each_pixel(const auto& work) const {
        tbb::parallel_for(0, extent_.y, [&](int y) {
            check_interrupt();
            for (int x = 0; x < extent_.x; ++x) work({x, y}, static_cast<std::size_t>(y) * extent_.x + x);
        });
    }

    NoisyPixel smoothed(glm::ivec2 at, int stride) const {
        const NoisyPixel& own = pixels_[index(at)];
        const GuidePixel& guide = guides_[index(at)];
        if (guide.normal == Vec3f(0)) return own;
        // A pixel's few paths may by chance all agree, so its neighbours have a say in its variance.
        float variance = own.variance;
        for (const glm::ivec2 step : {glm::ivec2(1, 0), {-1, 0}, {0, 1}, {0, -1}})
            variance += pixels_[index(at + step)].variance / 2;
        if (variance == 0) return own;
        const float per_light = 1 / (2.5F * std::sqrt(variance / 3) + 1e-5F);
        const float per_depth =
            1 / ((pixel_size_ * std::max(guide.depth, 0.1F) + 0.3F * glm::length(guide.slope)) *
                 static_cast<float>(stride));
        NoisyPixel sum{glm::vec4(0), 0};
        float total = 0;
        for (int y = -2; y <= 2; ++y) {
            for (int x = -2; x <= 2; ++x) {
                const glm::ivec2 step = glm::ivec2(x, y) * stride;
                const std::size_t i = index(at + step);
                const Vec3f normal_change = guides_[i].normal - guide.normal;
                const glm::vec4 change = glm::abs(pixels_[i].light - own.light);
                const float dissimilarity =
                    20 * glm::dot(normal_change, normal_change) +
                    std::abs(guides_[i].depth - guide.depth - glm::dot(guide.slope, Vec2f(step))) *
                        per_depth +
                    std::max((change.r + change.g + change.b) / 3, change.a) * per_light;
                const float weight =
                    taps[std::abs(x)] * taps[std::abs(y)] * edge_stopping_weight(dissimilarity);
                sum.light += pixels_[i].light * weight;
                sum.variance += pixels_[i].variance * weight * weight;
                total += weight;
            }
        }
        return {sum.light / total, sum.variance / (total * total)};
    }

    glm::ivec2 extent_;
    float pixel_size_;
    std::vector<NoisyPixel> pixels_;
    std::vector<GuidePixel> guides_;
};

}  // namespace

void denoise(AccumulationBuffer& buffer, float pixel_size) {
    Denoiser denoiser(buffer, pixel_size);
    for (int round = 0; round < rounds; ++round) denoiser.smooth(1 << round);
    denoiser.write_to(buffer);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
