#include "renderers/common/exposure_shares.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>
#include <span>

namespace oscar::renderers {
namespace {

/// Sectors are cut askew, since a shift along an upright or level edge reveals nothing about it.
constexpr std::array<Vec2, 2> sector_axes{Vec2(0.8, 0.6), Vec2(-0.6, 0.8)};

Vec2 mean_lens_position(std::span<const ExposureSample> samples) {
    Vec2 sum(0);
    for (const ExposureSample& sample : samples) sum += sample.lens;
    return sum / static_cast<double>(samples.size());
}

/// Points in concentric rings, each for an equal area of the unit disc. Its rim is rounder than a spiral's.
std::vector<Vec2> ring_points(int count) {
    const double rings = std::ceil(std::sqrt(count / std::numbers::pi) - 0.4);
    std::vector<Vec2> points;
    for (int ring = 1, inner = 0; ring <= static_cast<int>(rings); ++ring) {
        const auto outer = static_cast<int>(std::lround(count * std::pow(ring / rings, 2)));
        // Each point is at the centroid of its piece of the ring.
        const double half_angle = std::numbers::pi / (outer - inner);
        const double radius = 2 * (std::pow(outer, 1.5) - std::pow(inner, 1.5)) / (3 * (outer - inner)) /
                              std::sqrt(count) * std::sin(half_angle) / half_angle;
        for (int i = 0; i < outer - inner; ++i) {
            const double angle = 2 * half_angle * (i + ring * std::numbers::phi);
            points.push_back(radius * Vec2(std::cos(angle), std::sin(angle)));
        }
        inner = outer;
    }
    return points;
}

/// Even times, paired with points on the lens. Those are taken with the stride that leaves them least
/// correlated with time, or a streak would bend or taper.
std::vector<ExposureSample> even_samples(int count) {
    const std::vector<Vec2> points = ring_points(count);
    std::vector<ExposureSample> samples(count);
    std::vector<Vec3> waves;
    for (int i = 0; i < count; ++i) {
        samples[i].time = (i + 0.5) / count;
        waves.push_back(glm::cos(std::numbers::pi * samples[i].time * Vec3(1, 2, 3)) / Vec3(1, 2, 3));
    }
    std::pair<double, int> best{infinity, 1};
    for (int stride = 1; stride < count; stride += 2) {
        Mat3 sums(0);
        for (int i = 0; i < count; ++i) {
            const Vec2& point = points[i * stride % count];
            sums += glm::outerProduct(Vec3(point, glm::dot(point, point)), waves[i]);
        }
        best = std::min(best, {glm::length(sums[0]) + glm::length(sums[1]) + glm::length(sums[2]), stride});
    }
    for (int i = 0; i < count; ++i) samples[i].lens = points[i * best.second % count];
    return samples;
}

}  // namespace

void ExposureShares::divide(int wanted, double streak, double defocus) {
    while (count() < wanted) (streak / intervals >= defocus / std::sqrt(sectors) ? intervals : sectors) *= 2;
}

ExposureShare ExposureShares::share(int index) const {
    const int interval = index / sectors;
    // No two pictures have the same time, and neighbours differ on the lens too, so that whatever cannot be
    // reconstructed is still sampled in both.
    const int turn = interval * sectors + index * 5 % sectors;
    const Vec2 aside = sectors == 1 && intervals > 1 ? sector_axes[0] * (index % 2 - 0.5) * 0.4 : Vec2(0);
    return {{static_cast<double>(interval) / intervals, (interval + 1.0) / intervals},
            {(turn + 0.5) / count(), sectors == 1 ? aside : mean_lens_position(samples(index, max_samples))}};
}

std::vector<ExposureSample> ExposureShares::samples(int index, int total) const {
    static const auto sets = [] {
        std::vector<std::vector<ExposureSample>> all;
        for (int size = 1; size <= max_samples; size *= 2) all.push_back(even_samples(size));
        return all;
    }();
    const std::ptrdiff_t length = total / intervals;
    const auto first =
        sets[std::countr_zero(static_cast<unsigned>(total))].begin() + index / sectors * length;
    std::vector<ExposureSample> own(first, first + length);
    for (int half = sectors / 2, axis = 0; half > 0; half /= 2, axis = 1 - axis) {
        const double side = (index & half) != 0 ? -1 : 1;
        std::ranges::sort(own, {}, [&](const ExposureSample& sample) {
            return side * glm::dot(sample.lens, sector_axes[axis]);
        });
        own.resize(own.size() / 2);
    }
    std::ranges::sort(own, {}, &ExposureSample::time);
    return own;
}

}  // namespace oscar::renderers
