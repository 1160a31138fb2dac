#include "renderers/shading/shader.hpp"

#include "renderers/raster/bins.hpp"
#include "renderers/tracing/lamp_light.hpp"
#include "renderers/tracing/reflectance.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// A reflected or refracted ray that would contribute less is not traced.
constexpr float min_importance = 0.02F;
/// A rougher surface mirrors only the sky.
constexpr float max_mirror_roughness = 0.32F;

bool shows_all_layers(const Surfaces& surfaces, std::uint32_t instance_id) {
    return surfaces.is_translucent(instance_id) && surfaces.scenery.instances[instance_id].ghost == 0;
}

Vectors for_each_lane(const LaneMask& wanted, const auto& work) {
    GatheredVectors found;
    for (unsigned rest = bits_of(wanted); rest != 0; rest &= rest - 1)
        found.set(std::countr_zero(rest), work(std::countr_zero(rest)));
    return found.lanes();
}

/// Mixes the hit surfaces into each lane's hash. Each sphere counts as a surface of its own.
Ints hash_surfaces(const Ints& earlier, const Hits& hits, const Scenery& scenery) {
    Packet<std::uint32_t> hashes = from_lanes(earlier);
    for (int lane = 0; lane < packet_size; ++lane) {
        const std::uint32_t instance_id = hits.instance_id[lane];
        if (instance_id == Hits::no_hit) continue;
        const std::uint32_t sphere =
            scenery.instances[instance_id].geometry->is<TriangleMesh>() ? 0 : hits.primitive[lane];
        hashes[lane] = hashes[lane] * 31 + (instance_id + 1) * 0x9E3779B1U + sphere;
    }
    return to_lanes(hashes.data());
}

}  // namespace

Shader::Shader(const Surfaces& surfaces, const Occlusion* occlusion)
    : sky(surfaces.scenery),
      surfaces_(surfaces),
      scenery_(surfaces.scenery),
      occlusion_(occlusion),
      fog_(scenery_),
      marcher_(surfaces),
      max_bounces_(scenery_.shot.settings.quality == Quality::draft ? 2 : 7) {
    for (std::uint32_t i = 0; i < scenery_.instances.size(); ++i) {
        if (surfaces.instance(i).shows_only_shadows) shadow_catcher_ = i;
        has_see_through_ = has_see_through_ || shows_all_layers(surfaces, i);
    }
}

bool Shader::needs_rays() const {
    for (const Scenery::SceneInstance& object : scenery_.instances) {
        const std::optional<Finish>& finish = object.instance->material.finish;
        if (finish && (finish->glass > 0 || finish->roughness < max_mirror_roughness + 0.001 ||
                       (finish->program && finish->program->sets(SurfaceProgram::roughness))))
            return true;
    }
    for (std::size_t i = 0; i < scenery_.lamps.size() && scenery_.shot.settings.shadows; ++i) {
        if (!scenery_.lamps[i].is_fill && (occlusion_ == nullptr || occlusion_->channel_of(i) == 0))
            return true;
    }
    return has_see_through_;
}

std::vector<bool> Shader::even_instances() const {
    const bool is_light_even = !needs_rays() && marcher_.empty() && sky.has_uniform_rows();
    std::vector<bool> are_even;
    for (const Scenery::SceneInstance& object : scenery_.instances) {
        const Material& material = object.instance->material;
        are_even.push_back(is_light_even && !material.color_map && !material.finish &&
                           !object.geometry->has_colors() && !object.geometry->has_texture());
    }
    return are_even;
}

std::vector<std::uint32_t> Shader::layer_groups() const {
    std::vector<std::uint32_t> groups;
    groups.reserve(scenery_.instances.size());
    for (const Scenery::SceneInstance& object : scenery_.instances)
        groups.push_back(object.instance->shows_only_shadows ? Bins::left_out - 1 : object.ghost);
    return groups;
}

bool Shader::is_any_see_through(const Hits& hits) const {
    return has_see_through_ && std::ranges::any_of(hits.instance_id, [&](std::uint32_t instance_id) {
               return instance_id != Hits::no_hit && shows_all_layers(surfaces_, instance_id);
           });
}

Vectors Shader::direct_light(const SurfaceHits& points, const Reflectance* lobes,
                             const Visibility* visibility, bool has_shadows) const {
    const Vectors& diffuse = lobes != nullptr ? lobes->diffuse : points.color;
    const Floats open = visibility != nullptr ? visibility->open[0] : Floats(1);
    // Light that has bounced about keeps even a closed corner from going black.
    const Floats ambient_visibility = 0.15F + 0.85F * open;
    Vectors color;
    if (scenery_.shot.environment) {
        // Under an environment, approximate that bounce as coming from surfaces of the same colour.
        const auto bounced = [&](const Floats& own) {
            return ambient_visibility / (1 - own * (1 - ambient_visibility));
        };
        color = diffuse * Vectors(bounced(points.color.x), bounced(points.color.y), bounced(points.color.z)) *
                for_each_lane(points.opacity > 0,
                              [&](int lane) { return sky.irradiance(points.normal.lane(lane)); });
    } else {
        const Floats upness = (1 + points.normal.dot(scenery_.up)) * 0.5F;
        color = diffuse * ((scenery_.ground_light + (scenery_.sky_light - scenery_.ground_light) * upness) *
                           ambient_visibility);
    }
    for (std::size_t i = 0; i < scenery_.lamps.size(); ++i) {
        const Lamp& lamp = scenery_.lamps[i];
        const IncidentLight incident = incident_light(lamp, points.position);
        const Floats facing = max(points.normal.dot(incident.direction), Floats(0));
        Vectors arriving = Vectors(lamp.color) * (incident.strength * facing);
        if (lamp.is_fill) {
            arriving = arriving * ambient_visibility;
        } else {
            LaneMask are_traced = incident.strength * facing * points.opacity > 0;
            if (const int channel = visibility != nullptr ? occlusion_->channel_of(i) : 0; channel > 0) {
                arriving = arriving * visibility->open[channel];
                are_traced = are_traced && !visibility->is_probed;
            }
            if (has_shadows && any_of(are_traced)) {
                const Rays rays{points.position, incident.direction, 0,
                                choose(are_traced, incident.distance, -1)};
                arriving = arriving * surfaces_.transmittance(rays) * marcher_.volumes.transmittance(rays);
            }
        }
        Vectors reflected = diffuse;
        if (!lamp.is_fill || lobes != nullptr) {
            const Floats halfway = points.normal.dot((points.view_direction + incident.direction).unit());
            if (!lamp.is_fill)
                reflected = reflected + Vectors::all(plain_highlight(halfway) * (1 - points.is_ground) *
                                                     (lobes != nullptr ? points.is_plain : 1));
            if (lobes != nullptr) {
                // A wide lamp in a smooth surface looks much like a small one in a rough surface.
                const Floats alpha =
                    sqrt(points.roughness * points.roughness * points.roughness * points.roughness +
                         0.2F * incident.spread * incident.spread + 1e-4F);
                const Floats slopes = 2 * (facing * points.normal.dot(points.view_direction));
                reflected =
                    reflected + lobes->specular *
                                    (ggx_distribution(halfway, alpha) /
                                     (2 * (abs(slopes) * (1 - alpha) +
                                           alpha * (facing + abs(points.normal.dot(points.view_direction)))) +
                                      0.05F));
            }
        }
        color = color + reflected * arriving;
    }
    return lobes != nullptr ? color + points.color * points.emission : color;
}

ShadedSamples Shader::trace_secondary(const SurfaceHits& points, const Reflectance& lobes,
                                      const RayState& state, const Floats& weight,
                                      const Floats& ambient_visibility) const {
    const Floats cosine = points.normal.dot(points.view_direction);
    const Floats ratio = choose(state.is_inside > 0, points.ior, 1 / points.ior);
    const Floats squared = 1 - ratio * ratio * (1 - cosine * cosine);
    const Floats is_totally_reflected = choose(squared < 0, 1, 0);
    const Vectors mirrored = lobes.specular + lobes.transmitted * is_totally_reflected;
    const Vectors refracted = lobes.transmitted * (1 - is_totally_reflected);
    const auto trace = [&](const Vectors& origin, const Vectors& direction, const Floats& fraction,
                           bool is_mirror) {
        RayState next = state;
        ++next.bounces;
        next.importance *= fraction * weight;
        // A totally internally reflected ray still counts as looking through the glass.
        next.was_mirrored = state.was_mirrored ||
                            (is_mirror && none_of(is_totally_reflected * lobes.transmitted.largest() > 0));
        if (!is_mirror) next.is_inside = 1 - state.is_inside;
        const LaneMask is_wanted =
            next.importance > (state.bounces < max_bounces_ ? min_importance : far_away);
        return std::pair(choose(is_wanted, 1, 0),
                         any_of(is_wanted)
                             ? trace_layers({origin, direction, 0, choose(is_wanted, far_away, -1)}, next)
                             : ShadedSamples{Vec3f(0), 0});
    };

    // A rough surface shows only the sky, blurred.
    Vectors reflected_direction = points.normal * (2 * cosine) - points.view_direction;
    reflected_direction =
        (reflected_direction -
         points.geometric_normal * (2 * min(reflected_direction.dot(points.geometric_normal), Floats(0))))
            .unit();
    const Vectors blurred = for_each_lane(mirrored.largest() * weight > 0,
                                          [&](int lane) {
                                              const float roughness = points.roughness[lane];
                                              return sky.reflected_radiance(reflected_direction.lane(lane),
                                                                            3 * roughness * roughness);
                                          }) *
                            (scenery_.shot.environment ? Floats(1) : ambient_visibility);
    const Floats sharpness = 1 - smoothstep01((points.roughness - 0.04F) / (max_mirror_roughness - 0.04F));
    const auto [is_traced, in_mirror] =
        trace(points.position, reflected_direction, mirrored.largest() * sharpness, true);
    ShadedSamples found{mirrored * blurred.mixed(in_mirror.color, sharpness * is_traced), 0};
    if (none_of(refracted.largest() * weight > 0)) return found;

    const Vectors refracted_direction =
        (points.normal * (ratio * cosine - sqrt(max(squared, Floats(0)))) - points.view_direction * ratio)
            .unit();
    const Floats frost = 0.85F * smoothstep01((points.roughness - 0.02F) / 0.48F);
    const auto [is_seen, behind] =
        trace(points.beneath(), refracted_direction, refracted.largest() * (1 - frost), false);
    const Vectors milky = for_each_lane(refracted.largest() * weight > 0, [&](int lane) {
        return sky.refracted_radiance({state.xs[lane], state.ys[lane]}, -points.view_direction.lane(lane)) *
                   0.55F +
               sky.reflected_radiance(points.normal.lane(lane), 1) * 0.45F;
    });
    found.color = found.color + refracted * milky.mixed(behind.color, (1 - frost) * is_seen);
    found.coverage = refracted.mean() * (1 - frost) * is_seen * (1 - behind.coverage);
    return found;
}

Vectors Shader::background(const Rays& rays, const RayState& state) const {
    if (state.bounces == 0 && sky.has_uniform_rows())
        return LaneIndices(truncated(clamped(state.ys, 0, 2 * scenery_.centre.y - 1))).gather(sky.rows());
    return for_each_lane(rays.live(), [&](int lane) {
        const Vec2f pixel(state.xs[lane], state.ys[lane]);
        if (state.bounces == 0) return sky.background_at(pixel, scenery_.lens_shear);
        return state.was_mirrored ? sky.reflected_radiance(rays.direction.lane(lane), 0)
                                  : sky.refracted_radiance(pixel, rays.direction.lane(lane));
    });
}

void Shader::add_volumes(const Rays& rays, const RayState& state, ShadedSamples& samples,
                         Floats& weight) const {
    const VolumeSamples seen =
        state.bounces == 0 ? volume_layer_.look_up(state.xs, state.ys, rays) : marcher_.march(rays);
    samples.color = samples.color + seen.color * weight;
    samples.coverage += seen.opacity * weight;
    weight *= 1 - seen.opacity;
}

ShadedSamples Shader::trace_layers(Rays rays, const RayState& state, std::span<const Hits> layers) const {
    const Rays whole = rays;
    const bool has_shadows = scenery_.shot.settings.shadows;
    const float background_transparency = sky.is_transparent() && !state.was_mirrored ? 1 : 0;
    ShadedSamples samples{Vec3f(0), 0};
    Floats weight = 1;
    // Layers are told apart by their distances, so all must be measured in the same way.
    if (!layers.empty() && is_any_see_through(layers.back())) layers = {};
    const bool is_traced = layers.empty();
    Hits traced;
    for (std::size_t layer = 0;
         layer < (is_traced ? Surfaces::max_layers : layers.size()) && any_of(rays.live()); ++layer) {
        if (is_traced) surfaces_.world.find_next_hits(rays, traced);
        const Hits& hits = is_traced ? traced : layers[layer];
        // A ray that misses one of the rasteriser's layers may still hit the next.
        const LaneMask are_waiting = !hits.are_found() && LaneMask(!is_traced && layer + 1 < layers.size());
        if (!marcher_.empty())
            add_volumes(up_to(hits, {rays.origin, rays.direction, rays.near,
                                     choose(are_waiting, -far_away, rays.far)}),
                        state, samples, weight);
        if (!hits.any()) break;
        SurfaceHits points = surfaces_.evaluate_hits(rays, hits);
        if (is_traced) samples.surface = hash_surfaces(samples.surface, hits, scenery_);
        const bool is_probed = occlusion_ != nullptr && state.bounces == 0;
        Visibility visibility;
        if (is_probed) {
            visibility = {occlusion_->visibility(state.xs, state.ys, points), LaneMask(true)};
            if (has_see_through_) {
                // Of the veils, only the nearest has probes.
                visibility.is_probed = points.is_veil == 0 || weight == 1;
                for (Floats& open : visibility.open) open = choose(visibility.is_probed, open, 1);
            }
        }
        Reflectance finish;  // an optional would be cleared for every packet
        const Reflectance* lobes = surfaces_.has_finishes() ? &(finish = Reflectance(points)) : nullptr;
        Vectors seen = direct_light(points, lobes, is_probed ? &visibility : nullptr, has_shadows);
        Floats layer_coverage = 1;
        if (shadow_catcher_ != Hits::no_hit && !state.was_mirrored) {
            // The catcher is black, and its opacity is the fraction of its light that shadows remove.
            const LaneMask is_catcher =
                to_lanes(hits.instance_id.data()) == static_cast<int>(shadow_catcher_);
            const Floats kept = seen.mean() / (direct_light(points, lobes, nullptr, false).mean() + 1e-9F);
            points.opacity *= choose(is_catcher, max(1 - kept, Floats(0)), 1);
            seen = seen * choose(is_catcher, 0, 1);
        }
        if (lobes != nullptr &&
            any_of((lobes->specular + lobes->transmitted).largest() * points.opacity > 0)) {
            const ShadedSamples more =
                trace_secondary(points, *lobes, state, weight * points.opacity,
                                is_probed ? 0.3F + 0.7F * visibility.open[0] : Floats(1));
            seen = seen + more.color;
            layer_coverage -= background_transparency * more.coverage;
        }
        seen = min(seen, Vec3f(1));
        if (fog_.is_on() && state.bounces == 0) {
            const Floats fog([&](int lane) { return fog_.at(points.position.lane(lane)); });
            seen = seen.mixed(fog_.color() ? Vectors(*fog_.color()) : background(whole, state), fog);
            layer_coverage += ((fog_.color() ? 1 : 1 - background_transparency) - layer_coverage) * fog;
        }
        Floats fading = state.bounces == 0 ? points.depth_cue : 0;
        if (any_of(points.is_ground > 0))
            fading += points.is_ground * ground_fade(sqrt(points.position.dot(points.position)), scenery_);
        if (any_of(fading > 0)) {
            seen = seen.mixed(background(whole, state), fading);
            layer_coverage *= 1 - background_transparency * fading;
        }
        samples.color = samples.color + seen * (weight * points.opacity);
        samples.coverage += layer_coverage * weight * points.opacity;
        weight *= 1 - points.opacity;
        if (!is_traced && layer + 1 == layers.size()) break;
        rays.near = choose(are_waiting, rays.near, to_lanes(hits.distance.data()));
        rays.far = choose(are_waiting || (hits.are_found() && weight >= Surfaces::min_weight), rays.far, -1);
    }
    if (any_of(weight > 0)) samples.color = samples.color + background(whole, state) * weight;
    return samples;
}

ShadedSamples Shader::shade(const Floats& xs, const Floats& ys, const Rays& rays,
                            std::span<const Hits> layers) const {
    return trace_layers(rays, {xs, ys}, layers);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
