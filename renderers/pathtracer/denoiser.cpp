#include <array>

#include "renderers/pathtracer/accumulation_buffer.hpp"
#include "renderers/tracing/lane_vectors.hpp"
#include "stage/color/color.hpp"

// An edge-avoiding wavelet filter, steered by each pixel's variance (Schied and others, 2017). It smooths the
// lighting alone: the albedo is divided out first, so that textures and data stay sharp.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int rounds = 4;
/// The farthest that a tap reaches, in pixels.
constexpr int tap_reach = 1 << (rounds - 1);

Vec3f albedo_divisor(const AccumulationBuffer::Pixel& mean) {
    return mean.albedo + 0.02F;
}

/// Much like exp(-x), and 0 from 4 on.
Floats edge_stopping_weight(const Floats& x) {
    const Floats rest = clamped(1 - 0.25F * x, 0, 1);
    return (rest * rest) * (rest * rest);
}

/// A picture whose rows hold each channel apart, with margins that packets and taps may reach into.
template <int channel_count>
class PlanarPicture {
public:
    PlanarPicture(glm::ivec2 extent, float margin_value)
        : row_length_(extent.x + 2 * tap_reach + packet_size),
          values_(row_length_ * channel_count * extent.y, margin_value) {}

    float& at(glm::ivec2 pixel, int channel) { return values_[offset(pixel, channel)]; }
    /// The packet that starts at a pixel.
    Floats numbers(glm::ivec2 pixel, int channel) const { return to_lanes(&values_[offset(pixel, channel)]); }
    /// The first three channels.
    Vectors vectors(glm::ivec2 pixel) const {
        return {numbers(pixel, 0), numbers(pixel, 1), numbers(pixel, 2)};
    }

private:
    std::size_t offset(glm::ivec2 pixel, int channel) const {
        return (static_cast<std::size_t>(pixel.y) * channel_count + channel) * row_length_ +
               (pixel.x + tap_reach);
    }

    std::size_t row_length_;
    std::vector<float> values_;
};

/// Its first three channels are the lighting without the albedo.
using NoisyPicture = PlanarPicture<5>;
enum NoisyChannel : std::uint8_t { coverage_channel = 3, variance_channel };
/// Its first three channels are the normal. The slopes are the changes in depth per pixel.
using GuidePicture = PlanarPicture<6>;
enum GuideChannel : std::uint8_t { depth_channel = 3, slope_x_channel, slope_y_channel };

class Denoiser {
public:
    /// The guides' margins have a normal like no other, so that taps there have no weight.
    Denoiser(const AccumulationBuffer& buffer, float pixel_size)
        : buffer_(buffer),
          pixel_size_(pixel_size),
          pixels_(buffer.extent, 0),
          next_(buffer.extent, 0),
          guides_(buffer.extent, 10) {
        buffer_.for_each_row([&](int y) {
            for (int x = 0; x < buffer_.extent.x; ++x) read({x, y});
        });
    }

    void smooth(int stride) {
        buffer_.for_each_row([&](int y) {
            for (int x = 0; x < buffer_.extent.x; x += packet_size) smooth_packet({x, y}, stride);
        });
        std::swap(pixels_, next_);
    }

    void write_to(AccumulationBuffer& smooth) {
        buffer_.for_each_row([&](int y) {
            for (glm::ivec2 at(0, y); at.x < buffer_.extent.x; ++at.x) {
                AccumulationBuffer::Pixel& mean = smooth.pixels[buffer_.index(at)];
                mean.color =
                    Vec3f(pixels_.at(at, 0), pixels_.at(at, 1), pixels_.at(at, 2)) * albedo_divisor(mean);
                mean.coverage = pixels_.at(at, coverage_channel);
            }
        });
    }

    std::vector<float> variances() {
        std::vector<float> all(buffer_.pixels.size());
        buffer_.for_each_row([&](int y) {
            for (glm::ivec2 at(0, y); at.x < buffer_.extent.x; ++at.x) {
                const float scale = luminance(albedo_divisor(buffer_.pixels[buffer_.index(at)]));
                all[buffer_.index(at)] = pixels_.at(at, variance_channel) * scale * scale;
            }
        });
        return all;
    }

private:
    void read(glm::ivec2 at) {
        const AccumulationBuffer::Pixel& mean = buffer_.pixels[buffer_.index(at)];
        const Vec3f divisor = albedo_divisor(mean);
        for (int axis = 0; axis < 3; ++axis) {
            pixels_.at(at, axis) = mean.color[axis] / divisor[axis];
            guides_.at(at, axis) = mean.normal[axis];
        }
        pixels_.at(at, coverage_channel) = mean.coverage;
        // Stratified paths converge faster than the independent ones that their spread would tell of.
        pixels_.at(at, variance_channel) =
            mean.variance() * std::sqrt(16 / mean.count) / (luminance(divisor) * luminance(divisor));
        const auto slope = [&](glm::ivec2 step) {
            const float before = mean.depth - buffer_.pixels[buffer_.index(at - step)].depth;
            const float after = buffer_.pixels[buffer_.index(at + step)].depth - mean.depth;
            return std::abs(before) < std::abs(after) ? before : after;
        };
        guides_.at(at, depth_channel) = mean.depth;
        guides_.at(at, slope_x_channel) = slope({1, 0});
        guides_.at(at, slope_y_channel) = slope({0, 1});
    }

    /// A pixel's few paths may by chance all agree, so its neighbours have a say in its variance.
    Floats pooled_variance(glm::ivec2 at) const {
        Floats sum = 2 * pixels_.numbers(at, variance_channel);
        for (const glm::ivec2 step : {glm::ivec2(1, 0), {-1, 0}, {0, 1}, {0, -1}})
            sum += pixels_.numbers({at.x + step.x, std::clamp(at.y + step.y, 0, buffer_.extent.y - 1)},
                                   variance_channel);
        return sum * (1.0F / 6);
    }

    /// The weighted means of the channels around the pixels of a packet.
    std::array<Floats, 5> filtered(glm::ivec2 at, int stride, const Floats& variance) const {
        const Vectors light = pixels_.vectors(at);
        const Floats coverage = pixels_.numbers(at, coverage_channel);
        const Vectors normal = guides_.vectors(at);
        const Floats depth = guides_.numbers(at, depth_channel);
        const Floats slope_x = guides_.numbers(at, slope_x_channel) * static_cast<float>(stride);
        const Floats slope_y = guides_.numbers(at, slope_y_channel) * static_cast<float>(stride);
        // Farther taps must be more alike, or they would blur shadows and curves.
        const float per_turn = 25 * static_cast<float>(stride);
        const float strictness = std::sqrt(static_cast<float>(stride)) / 15;
        const Floats per_own_noise = 1 / (sqrt(variance) + 1e-6F);
        const Floats per_depth = 1 / (pixel_size_ * static_cast<float>(stride) * max(depth, 0.1F) +
                                      0.3F * sqrt(slope_x * slope_x + slope_y * slope_y));
        std::array<Floats, 5> sums{0, 0, 0, 0, 0};
        Floats total = 0;
        for (int y = -1; y <= 1; ++y) {
            if (at.y + y * stride < 0 || at.y + y * stride >= buffer_.extent.y) continue;
            for (int x = -1; x <= 1; ++x) {
                const glm::ivec2 tap = at + glm::ivec2(x, y) * stride;
                const Vectors turn = guides_.vectors(tap) - normal;
                const Floats flat_depth =
                    depth + slope_x * static_cast<float>(x) + slope_y * static_cast<float>(y);
                const Floats change = max((pixels_.vectors(tap) - light).l1_norm() * (1.0F / 3),
                                          abs(pixels_.numbers(tap, coverage_channel) - coverage));
                // Both pixels' noise counts, or a highlight would lose the light that its neighbours refuse.
                const Floats per_noise = per_own_noise + 1 / sqrt(pixels_.numbers(tap, variance_channel) +
                                                                  0.05F * variance + 1e-12F);
                const Floats weight =
                    static_cast<float>((2 - std::abs(x)) * (2 - std::abs(y))) *
                    edge_stopping_weight(per_turn * turn.dot(turn) + strictness * change * per_noise +
                                         abs(guides_.numbers(tap, depth_channel) - flat_depth) * per_depth);
                for (int channel = 0; channel < variance_channel; ++channel)
                    sums[channel] += pixels_.numbers(tap, channel) * weight;
                sums[variance_channel] += pixels_.numbers(tap, variance_channel) * weight * weight;
                total += weight;
            }
        }
        for (Floats& sum : sums) sum = sum / total;
        sums[variance_channel] = sums[variance_channel] / total;
        return sums;
    }

    void smooth_packet(glm::ivec2 at, int stride) {
        const Floats variance = pooled_variance(at);
        const LaneMask are_noisy =
            lane_numbers() < buffer_.extent.x - at.x && guides_.vectors(at).l1_norm() > 0 && variance > 0;
        std::array<Floats, 5> means{0, 0, 0, 0, 0};
        if (any_of(are_noisy)) means = filtered(at, stride, variance);
        for (int channel = 0; channel <= variance_channel; ++channel)
            choose(are_noisy, means[channel], pixels_.numbers(at, channel)).store(&next_.at(at, channel));
    }

    const AccumulationBuffer& buffer_;
    float pixel_size_;
    NoisyPicture pixels_;
    NoisyPicture next_;
    GuidePicture guides_;
};

}  // namespace

void denoise(AccumulationBuffer& buffer, float pixel_size) {
    Denoiser denoiser(buffer, pixel_size);
    for (int round = 0; round < rounds; ++round) denoiser.smooth(1 << round);
    denoiser.write_to(buffer);
}

std::vector<float> denoised_variances(const AccumulationBuffer& buffer, float pixel_size) {
    Denoiser denoiser(buffer, pixel_size);
    denoiser.smooth(1);
    denoiser.smooth(2);
    return denoiser.variances();
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
