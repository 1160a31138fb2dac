#include "renderers/pathtracer/sky_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

HWY_INLINE Vectors lane_by_lane(const LaneMask& lanes, const auto& of_lane) {
    GatheredVectors found;
    for_each_lane(lanes, [&](int lane) { found.set(lane, of_lane(lane)); });
    return found.lanes();
}

Vec2f point_in(const SquarePoints& points, int lane) {
    return {points.x[lane], points.y[lane]};
}

}  // namespace

SkyLight::SkyLight(const Scenery& scenery)
    : sky_(scenery), up_(scenery.up), zenith_(sky_.radiance(up_)), nadir_(sky_.radiance(-up_)) {}

void SkyLight::absorb(Paths& paths, const LaneMask& lanes, const Floats& fraction) const {
    if (none_of(lanes)) return;
    if (const LaneMask direct = lanes && paths.are_from_camera(); any_of(direct))
        paths.add_unlit(direct, background(paths, direct) * fraction);
    if (const LaneMask others = lanes && !paths.are_from_camera(); any_of(others))
        paths.add_unlit(others, seen_by(paths, others) * fraction);
    if (sky_.is_transparent())
        paths.results.coverage -=
            choose(lanes && paths.show_background(), min(luminance_of(paths.throughput), 1) * fraction, 0);
    paths.scale(lanes, Vectors::all(1 - fraction));
}

Vectors SkyLight::seen_by(const Paths& paths, const LaneMask& lanes) const {
    const Vectors& direction = paths.rays.direction;
    const LaneMask are_refracted = paths.show_background();
    Vectors light = radiance(direction, lanes && paths.have_scattered());
    if (const LaneMask are_sharp = lanes && !paths.have_scattered(); any_of(are_sharp)) {
        const unsigned refracted = bits_of(are_refracted);
        const Vectors sharp = lane_by_lane(are_sharp, [&](int lane) {
            return (refracted >> lane & 1U) != 0
                       ? sky_.refracted_radiance(point_in(paths.screen_position, lane), direction.lane(lane))
                       : sky_.reflected_radiance(direction.lane(lane), 0);
        });
        light = choose(are_sharp, sharp, light);
    }
    if (!needs_sampling()) return light;
    const LaneMask are_shared = lanes && !are_refracted;
    return light * choose(are_shared, power_heuristic(paths.pdf, pdf(direction, are_shared)), 1);
}

Vectors SkyLight::background(const Paths& paths, const LaneMask& lanes) const {
    if (sky_.has_uniform_rows()) {
        const auto last = static_cast<float>(sky_.rows().size() - 1);
        return LaneIndices(truncated(clamped(paths.screen_position.y, 0, last))).gather(sky_.rows());
    }
    return lane_by_lane(lanes, [&](int lane) {
        return sky_.background_at(point_in(paths.screen_position, lane), point_in(paths.lens_shear, lane));
    });
}

Vectors SkyLight::radiance(const Vectors& direction, const LaneMask& lanes) const {
    // With no panorama, the light changes evenly with height.
    if (!needs_sampling()) return Vectors(nadir_).mixed(zenith_, 0.5F + 0.5F * direction.dot(up_));
    return lane_by_lane(lanes, [&](int lane) { return sky_.radiance(direction.lane(lane)); });
}

Vectors SkyLight::irradiance(const Vectors& normal, const LaneMask& lanes) const {
    return lane_by_lane(lanes, [&](int lane) { return sky_.irradiance(normal.lane(lane)); });
}

Floats SkyLight::pdf(const Vectors& direction, const LaneMask& lanes) const {
    Packet<float> found{};
    for_each_lane(lanes, [&](int lane) { found[lane] = sky_.pdf(direction.lane(lane)); });
    return to_lanes(found.data());
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
