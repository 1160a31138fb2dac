#include "renderers/occlusion/lamp_occlusion.hpp"

#include "renderers/occlusion/grains.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// A wider lamp lights the sides of things, which a map does not hold.
constexpr float max_mapped_radius = 0.3F;

/// Duff and others' basis. Its one seam is where a normal points away from the camera.
std::array<Vectors, 2> tangents_of(const Vectors& normal) {
    const Floats a = -1 / max(1 + normal.z, Floats(1e-4F));
    return {Vectors(1 + normal.x * normal.x * a, normal.x * normal.y * a, -normal.x),
            Vectors(normal.x * normal.y * a, 1 + normal.y * normal.y * a, -normal.y)};
}

}  // namespace

LampOcclusion::LampOcclusion(const Surfaces& surfaces, const Lamp& lamp, const ProbeGrid& grid,
                             const std::vector<ProbeLayer>& layers)
    : surfaces_(surfaces), lamp_(lamp), grid_(grid), axes_(ShadowMap::axes_of(lamp)) {
    if (lamp.kind == LightKind::distant && lamp.radius < max_mapped_radius && surfaces.are_all_veils_ghosts())
        maps_ = ShadowMap::all_for(surfaces, lamp, grid, layers);
    if (maps_) return;
    surfaces.prepare_rays();
    occluders_.emplace(surfaces);
}

Floats LampOcclusion::measure(const ProbeLayer& layer, const ProbePacket& packet,
                              const Floats& otherwise) const {
    const int index = grid_.index(packet);
    const int pattern = ProbeGrid::pattern_of(packet);
    const LaneMask are_probes = to_lanes(&layer.opacities[index]) > 0;
    const Vectors normal = layer.normal_at(index);
    const Vectors seen = layer.origin_at(grid_, packet);
    const IncidentLight incident = incident_light(lamp_, seen);
    const std::array<Vectors, 2> across =
        maps_ ? std::array<Vectors, 2>{axes_[0], axes_[1]}
              : tangents_of(incident.direction * choose(incident.direction.z < -0.9F, -1, 1));
    const auto direction_of = [&](int ray) {
        const Vec2f lean = disc_points(pattern)[ray];
        return incident.direction + across[0] * (lean.x * incident.spread) +
               across[1] * (lean.y * incident.spread);
    };
    // Directions below the surface are not counted as shadow, since shading already handles them. Those that
    // graze it are counted only if all are so low.
    const Floats min_cosine = clamped(incident.direction.dot(normal) - 0.5F * incident.spread, 0, 0.1F);
    std::array<LaneMask, rays_per_probe> are_in_front;
    std::array<Floats, rays_per_probe> light;
    LaneMask is_any_in_front(false);
    for (int i = 0; i < rays_per_probe; ++i) {
        are_in_front[i] = are_probes && direction_of(i).dot(normal) > min_cosine;
        is_any_in_front = is_any_in_front || are_in_front[i];
        light[i] = 1;
    }
    if (maps_) {
        for (const ShadowMap& map : *maps_) map.attenuate(is_any_in_front, seen, normal, pattern, light);
    } else {
        const Vectors position = seen + normal * surfaces_.surface_offset(seen);
        const LaneMask may_be_shaded = surfaces_.world.traces_every_ray
                                           ? is_any_in_front
                                           : occluders_->may_hit_in_cone(is_any_in_front, position, normal,
                                                                         incident.direction, incident.spread);
        for (int i = 0; i < rays_per_probe; ++i) {
            const Rays rays{position, direction_of(i), 0,
                            choose(are_in_front[i] && may_be_shaded, incident.distance, -1)};
            if (any_of(rays.live())) light[i] = surfaces_.transmittance(rays).mean();
        }
    }
    for (int i = 0; i < rays_per_probe && volumes_.cast_shadows(); ++i)
        light[i] *= volumes_.transmittance(
            {seen, direction_of(i), 0, choose(are_in_front[i] && light[i] > 0, incident.distance, -1)});
    Floats stopped = 0;
    Floats count = 0;
    for (int i = 0; i < rays_per_probe; ++i) {
        stopped += choose(are_in_front[i], 1 - light[i], 0);
        count += choose(are_in_front[i], 1, 0);
    }
    const Floats hidden = choose(is_any_in_front, stopped / max(count, 1), otherwise);
    const Floats crowding = layer.crowding_at(index);
    if (none_of(crowding > 0)) return hidden;
    return hidden +
           (1 - hidden) * crowding *
               crowd_lamp_occlusion(normal.dot(incident.direction), abs(normal.dot(grid_.to_camera(seen))));
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
