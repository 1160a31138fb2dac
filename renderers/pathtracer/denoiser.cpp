#include <oneapi/tbb/parallel_for.h>

#include <array>

#include "base/interrupt.hpp"
#include "renderers/pathtracer/negative.hpp"
#include "stage/color/color.hpp"

// An edge-avoiding wavelet filter, steered by each pixel's variance (Schied and others, 2017). It smooths the
// lighting alone: the albedo is divided out first, so that textures and data stay sharp.

namespace oscar {

namespace {

constexpr int rounds = 4;
constexpr std::array<float, 3> taps{6, 4, 1};

Vec3f divisor_of(const PathResult& mean) {
    return mean.own_color + 0.02F;
}

/// Much like exp(-x), and 0 from 4 on.
float falling(float x) {
    const float rest = std::max(1 - x / 4, 0.0F);
    return rest * rest * rest * rest;
}

struct Grain {
    glm::vec4 light;  ///< The lighting without the albedo; alpha is the coverage.
    float variance;
};

struct Guide {
    Vec3f normal;
    float depth;
    Vec2f slope;  ///< The change in depth per pixel.
};

class Denoiser {
public:
    Denoiser(const Negative& negative, float pixel_size)
        : sides_(negative.size.width, negative.size.height),
          pixel_size_(pixel_size),
          grains_(negative.pixels.size()),
          guides_(grains_.size()) {
        for_each_pixel([&](glm::ivec2 at, std::size_t i) {
            const auto& [mean, variance] = negative.pixels[i];
            const float own = brightness(divisor_of(mean));
            grains_[i] = {{mean.color / divisor_of(mean), mean.cover}, variance / (own * own)};
            const auto slope = [&, depth = mean.depth](glm::ivec2 step) {
                const float before = depth - negative.pixels[index(at - step)].mean.depth;
                const float after = negative.pixels[index(at + step)].mean.depth - depth;
                return std::abs(before) < std::abs(after) ? before : after;
            };
            guides_[i] = {mean.normal, mean.depth, {slope({1, 0}), slope({0, 1})}};
        });
    }

    void smooth(int stride) {
        std::vector<Grain> next(grains_.size());
        for_each_pixel([&](glm::ivec2 at, std::size_t i) { next[i] = smoothed(at, stride); });
        grains_ = std::move(next);
    }

    void put_back(Negative& negative) const {
        for_each_pixel([&](glm::ivec2, std::size_t i) {
            PathResult& mean = negative.pixels[i].mean;
            mean.color = Vec3f(grains_[i].light) * divisor_of(mean);
            mean.cover = grains_[i].light.a;
        });
    }

private:
    std::size_t index(glm::ivec2 at) const {
        at = glm::clamp(at, glm::ivec2(0), sides_ - 1);
        return static_cast<std::size_t>(at.y) * sides_.x + at.x;
    }

    void for_each_pixel(const auto& work) const {
        tbb::parallel_for(0, sides_.y, [&](int y) {
            check_interrupt();
            for (int x = 0; x < sides_.x; ++x) work({x, y}, static_cast<std::size_t>(y) * sides_.x + x);
        });
    }

    Grain smoothed(glm::ivec2 at, int stride) const {
        const Grain& own = grains_[index(at)];
        const Guide& guide = guides_[index(at)];
        if (guide.normal == Vec3f(0)) return own;
        // A pixel's few paths may by chance all agree, so its neighbours have a say in its variance.
        float variance = own.variance;
        for (const glm::ivec2 step : {glm::ivec2(1, 0), {-1, 0}, {0, 1}, {0, -1}})
            variance += grains_[index(at + step)].variance / 2;
        if (variance == 0) return own;
        const float per_light = 1 / (2.5F * std::sqrt(variance / 3) + 1e-5F);
        const float per_depth =
            1 / ((pixel_size_ * std::max(guide.depth, 0.1F) + 0.3F * glm::length(guide.slope)) *
                 static_cast<float>(stride));
        Grain sum{glm::vec4(0), 0};
        float total = 0;
        for (int y = -2; y <= 2; ++y) {
            for (int x = -2; x <= 2; ++x) {
                const glm::ivec2 step = glm::ivec2(x, y) * stride;
                const std::size_t i = index(at + step);
                const Vec3f turn = guides_[i].normal - guide.normal;
                const glm::vec4 change = glm::abs(grains_[i].light - own.light);
                const float unlikeness =
                    20 * glm::dot(turn, turn) +
                    std::abs(guides_[i].depth - guide.depth - glm::dot(guide.slope, Vec2f(step))) *
                        per_depth +
                    std::max((change.r + change.g + change.b) / 3, change.a) * per_light;
                const float weight = taps[std::abs(x)] * taps[std::abs(y)] * falling(unlikeness);
                sum.light += grains_[i].light * weight;
                sum.variance += grains_[i].variance * weight * weight;
                total += weight;
            }
        }
        return {sum.light / total, sum.variance / (total * total)};
    }

    glm::ivec2 sides_;
    float pixel_size_;
    std::vector<Grain> grains_;
    std::vector<Guide> guides_;
};

}  // namespace

void denoise(Negative& negative, float pixel_size) {
    Denoiser denoiser(negative, pixel_size);
    for (int round = 0; round < rounds; ++round) denoiser.smooth(1 << round);
    denoiser.put_back(negative);
}

}  // namespace oscar
