#include "renderers/pathtracer/panorama_samples.hpp"

#include <cmath>

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// The samples lie in bands from the zenith down, and within a band in order of longitude.
constexpr int band_count = 96;
constexpr int band_length = 128;

}  // namespace

PanoramaSamples::PanoramaSamples(const Scenery& scenery) {
    const Sky sky(scenery);
    if (!sky.needs_sampling()) return;
    for (int band = 0; band < band_count; ++band) {
        std::vector<std::pair<float, Vec3f>> by_longitude;
        for (int i = band * band_length; i < (band + 1) * band_length; ++i) {
            const Vec3f direction =
                sky.sample({(i + 0.5) / (band_count * band_length), glm::fract((i + 0.5) * 0.618034)});
            const Vec3f own = scenery.to_panorama * direction;
            by_longitude.emplace_back(std::atan2(own.x, own.z), direction);
        }
        std::ranges::stable_sort(by_longitude, {}, &std::pair<float, Vec3f>::first);
        for (const auto& [longitude, direction] : by_longitude) {
            directions_.emplace_back(scenery.to_panorama * direction, sky.pdf(direction));
            radiances_.emplace_back(sky.radiance(direction), 0);
        }
    }
}

PanoramaSamples::Picked PanoramaSamples::pick(const SquarePoints& random, const Scenery& scenery) const {
    const Packet<std::uint32_t> indices =
        from_lanes(min(truncated(random.x * band_count), band_count - 1) * band_length +
                   truncated(random.y * band_length));
    const std::array<Floats, 4> way = gather_words(directions_.data(), indices);
    const std::array<Floats, 4> light = gather_words(radiances_.data(), indices);
    return {glm::transpose(scenery.to_panorama) * Vectors(way[0], way[1], way[2]),
            way[3],
            {light[0], light[1], light[2]}};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
