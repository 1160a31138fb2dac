#include "renderers/pathtracer/path_integrator.hpp"

#include "renderers/pathtracer/lamp_sampling.hpp"
#include "renderers/pathtracer/sampler.hpp"
#include "renderers/pathtracer/scattering.hpp"
#include "renderers/tracing/lamp_light.hpp"
#include "stage/pictures/panorama.hpp"

// Next-event estimation samples one lamp at each surface, and the environment map (panorama) if there is one.
// BSDF-sampled rays can hit both too, so the estimates are combined by multiple importance sampling. Shadow
// rays pass straight through glass, and rays after a diffuse bounce ignore lamps, so there are no caustics.

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

constexpr int max_interactions = 96;
/// A path's radiance is clamped to this multiple of white, to suppress fireflies.
constexpr float max_radiance = 12;
/// With `studio_lights`, the ambient light already includes the bounce from a floor, so the ground's indirect
/// light is scaled by this.
constexpr float studio_floor_bounce = 0.4F;

enum PathDimension : std::uint8_t {
    for_opacity,
    for_lamp,
    for_sky,
    for_direction,
    for_survival,
    dimension_count
};

float largest(const Vec3f& color) {
    return std::max({color.r, color.g, color.b});
}

float power_heuristic(float own_pdf, float other_pdf) {
    const float ratio = other_pdf / own_pdf;
    return own_pdf > 0 ? 1 / (1 + ratio * ratio) : 1;
}

/// Returns whether `random` is below `fraction`, and rescales it to [0, 1) so that it can be used again.
bool choose_and_rescale(float& random, float fraction) {
    const bool is_within = random < fraction;
    random = std::min(is_within ? random / fraction : (random - fraction) / (1 - fraction), 0.999999F);
    return is_within;
}

}  // namespace

/// A shadow ray, and the light that it adds if it is not blocked.
struct PathIntegrator::LightSample {
    Vec3f light{0};
    Vec3f origin{0};
    Vec3f direction{0, 0, 1};
    float distance = -1;  ///< Negative if there is no ray to trace.
};

struct PathIntegrator::Path {
    enum class RayEvent : std::uint8_t { camera, refracted, mirrored, scattered };

    Vec2f sample_2d(PathDimension dimension) const {
        return sampler.sample_2d(2 + interactions * dimension_count + dimension);
    }
    /// Whether the path has only been refracted so far, so that a transparent background would show.
    bool shows_background() const {
        return last_event <= RayEvent::refracted && !has_scattered && !has_mirrored;
    }

    Sampler sampler;
    Vec2f screen_position;
    Vec2f lens_shear;  ///< The sampled point on the lens, divided by the focus distance.
    Vec3f origin;
    Vec3f direction;
    float near;
    float far;  ///< Less than `near` once the path has ended.
    Vec3f throughput{1};
    RayEvent last_event = RayEvent::camera;
    bool has_scattered = false;
    bool has_mirrored = false;
    bool catches_shadow = false;  ///< At a shadow catcher: `lamp` scales the throughput, and adds no light.
    float pdf = 0;                ///< The pdf of `direction`; 0 if light sampling could not produce it.
    float opacity_random = -1;
    Vec3f direct_emission{0};             ///< Emission that the camera sees directly.
    std::uint32_t inside = Hits::no_hit;  ///< The instance that the path has refracted into.
    int interactions = 0;
    int bounces = 0;  ///< Counts diffuse bounces only.
    LightSample lamp;
    LightSample sky;
    PathResult result{.coverage = 1};
};

struct PathIntegrator::Interaction {
    std::uint32_t instance_id;
    Vec3f position;
    Vec3f geometric_normal;
    Vec3f normal;
    Vec3f view_direction;
    Vec3f color;
    float surface_offset;
    float opacity;
    float depth_cue;
    bool is_ground;
    bool is_plain = true;  ///< Diffuse only, apart from the simple highlight of `plain_highlight`.
    Vec3f diffuse;
    Vec3f specular{0};
    Vec3f transmitted{0};
    float alpha = 1;  ///< The GGX width: the roughness squared.
    float ior = 1;
    float emission = 0;

    Microfacets facets() const { return {normal, view_direction, alpha}; }
};

void PathIntegrator::start(Path& path, glm::ivec2 pixel, std::uint32_t number) const {
    path.sampler = {pixel, number};
    path.screen_position = Vec2f(pixel) + path.sampler.sample_2d(0);
    const Vec3f through = scenery_.unproject(path.screen_position);
    const Vec2f random = scenery_.lens_radius > 0 ? path.sampler.sample_2d(1) : Vec2f(0);
    const Vec3f lens = scenery_.lens_radius > 0
                           ? from_cylindrical(0, scenery_.lens_radius * std::sqrt(random.x), random.y)
                           : Vec3f(0);
    path.lens_shear = lens / scenery_.focus;
    const float behind = scenery_.origin_offset();
    const Vec3f unnormalized_direction =
        (scenery_.is_orthographic ? Vec3f(0, 0, -1) : through) - Vec3f(path.lens_shear, 0);
    const float stretch = glm::length(unnormalized_direction);
    path.origin =
        lens +
        (scenery_.is_orthographic ? Vec3f(Vec2f(through), 0) - unnormalized_direction * behind : Vec3f(0));
    path.direction = unnormalized_direction / stretch;
    path.near = static_cast<float>(scenery_.depths.low + behind) * stretch;
    path.far = static_cast<float>(std::min<double>((scenery_.depths.high + behind) * stretch, far_away));
}

/// Adds the light from volumes along the ray, and after a specular reflection from any lamp that it hits.
void PathIntegrator::add_volume_and_lamp_light(Path& path, float distance, const glm::vec4& glow) const {
    if (path.has_scattered) return;
    if (glow.a > 0) {
        path.result.color += path.throughput * Vec3f(glow);
        if (path.last_event == Path::RayEvent::camera) path.result.albedo += path.throughput * Vec3f(glow);
        path.throughput *= 1 - glow.a;
    }
    if (path.last_event != Path::RayEvent::mirrored) return;
    for (const Lamp& lamp : scenery_.lamps) {
        const LampSample ray = evaluate_lamp(lamp, path.origin, path.direction);
        if (!lamp.is_fill && ray.strength > 0 && ray.distance <= distance && ray.distance >= path.near)
            path.result.color += path.throughput * lamp.color *
                                 (pi_float * ray.strength * ray.pdf * power_heuristic(path.pdf, ray.pdf));
    }
}

void PathIntegrator::add_background(Path& path, float fraction) const {
    Vec3f light;
    if (path.last_event == Path::RayEvent::camera) {
        light = sky_.background_at(path.screen_position, path.lens_shear);
        path.result.albedo += path.throughput * light * fraction;
    } else if (path.shows_background()) {
        light = sky_.refracted_radiance(path.screen_position, path.direction);
    } else {
        light =
            path.has_scattered ? sky_.radiance(path.direction) : sky_.reflected_radiance(path.direction, 0);
        if (sky_.needs_sampling()) light *= power_heuristic(path.pdf, sky_.pdf(path.direction));
    }
    path.result.color += path.throughput * light * fraction;
    if (sky_.is_transparent() && path.shows_background())
        path.result.coverage -= std::min(luminance(path.throughput), 1.0F) * fraction;
    path.throughput *= 1 - fraction;
}

PathIntegrator::LightSample PathIntegrator::sample_lamps(const Path& path,
                                                         const Interaction& interaction) const {
    // Reservoir sampling: one lamp is kept, with a probability proportional to its contribution.
    const Vec2f random = path.sample_2d(for_lamp);
    float choice = scenery_.lamps.size() > 1 ? path.sample_2d(for_opacity).y : 0;
    const bool is_specular = interaction.specular != Vec3f(0) && path.inside != interaction.instance_id;
    LightSample kept;
    float total = 0;
    for (const Lamp& lamp : scenery_.lamps) {
        const LampSample ray = sample_lamp(lamp, interaction.position, random);
        const float cosine = glm::dot(ray.direction, interaction.normal);
        if (!(cosine > 0 && ray.strength > 0)) continue;
        Vec3f reflected = interaction.diffuse * cosine;
        if (interaction.is_plain && !interaction.is_ground && !lamp.is_fill && !path.has_scattered)
            reflected +=
                cosine * plain_highlight(glm::dot(
                             interaction.normal, glm::normalize(ray.direction + interaction.view_direction)));
        if (is_specular && lamp.is_fill) {
            // Fill lights would show as large discs in a mirror, so they get a rough lobe instead.
            const Microfacets rough(interaction.normal, interaction.view_direction,
                                    std::max(interaction.alpha, 0.35F));
            reflected += interaction.specular * (pi_float * rough.pdf(ray.direction));
        } else if (is_specular) {
            const float pdf = interaction.facets().pdf(ray.direction);
            reflected += interaction.specular *
                         (pi_float * pdf * (path.has_scattered ? 1 : power_heuristic(ray.pdf, pdf)));
        }
        const Vec3f light = reflected * lamp.color * ray.strength;
        const float candidate_weight = largest(light);
        if (!(candidate_weight > 0)) continue;
        total += candidate_weight;
        if (choose_and_rescale(choice, candidate_weight / total))
            kept = {light / candidate_weight, interaction.position, ray.direction,
                    path.catches_shadow && lamp.is_fill ? catcher_reach() : ray.distance};
    }
    kept.light *= path.throughput * total;
    return kept;
}

PathIntegrator::LightSample PathIntegrator::sample_sky(const Path& path,
                                                       const Interaction& interaction) const {
    const Vec3f direction = sky_.sample(path.sample_2d(for_sky));
    const float cosine = glm::dot(direction, interaction.normal);
    const float pdf = sky_.pdf(direction);
    if (!(cosine > 0 && pdf > 0) || path.inside == interaction.instance_id) return {};
    Vec3f reflected = interaction.diffuse * (cosine / pi_float * power_heuristic(pdf, cosine / pi_float));
    if (interaction.specular != Vec3f(0)) {
        const float own = interaction.facets().pdf(direction);
        reflected += interaction.specular * (own * power_heuristic(pdf, own));
    }
    return {path.throughput * reflected * sky_.radiance(direction) / pdf, interaction.position, direction,
            far_away};
}

void PathIntegrator::catch_shadow(Path& path, const Interaction& interaction) const {
    // Send one shadow ray to a lamp or the sky, chosen in proportion to the light that each gives the shadow
    // catcher. Its transmittance scales the path's throughput.
    Interaction white = interaction;
    white.diffuse = Vec3f(1);
    white.specular = Vec3f(0);
    path.catches_shadow = true;
    path.lamp = sample_lamps(path, white);
    const float from_lamps = luminance(path.lamp.light);
    const float from_sky = luminance(sky_.irradiance(interaction.normal) * path.throughput);
    if (path.sample_2d(for_survival).x * (from_lamps + from_sky) >= from_lamps)
        path.lamp = {Vec3f(0), interaction.position,
                     sample_cosine_hemisphere(interaction.normal, path.sample_2d(for_direction)),
                     catcher_reach()};
}

void PathIntegrator::scatter(Path& path, const Interaction& interaction) const {
    const float diffuse_weight = largest(interaction.diffuse);
    const float specular_weight = largest(interaction.specular);
    const float total = diffuse_weight + specular_weight + largest(interaction.transmitted);
    Vec2f random = path.sample_2d(for_direction);
    path.origin = interaction.position;
    path.near = 0;
    path.far = -1;
    if (!(total > 0)) return;
    if (choose_and_rescale(random.x, diffuse_weight / total)) {
        path.direction = sample_cosine_hemisphere(interaction.normal, random);
        path.pdf = glm::dot(path.direction, interaction.normal) / pi_float;
        path.throughput *= interaction.diffuse * (total / diffuse_weight);
        path.last_event = Path::RayEvent::scattered;
        path.has_scattered = true;
        ++path.bounces;
    } else {
        const bool is_mirrored = choose_and_rescale(random.x, specular_weight / (total - diffuse_weight));
        const bool is_inside = path.inside == interaction.instance_id;
        const Vec3f& fraction = is_mirrored ? interaction.specular : interaction.transmitted;
        const Vec3f facet = interaction.facets().sample_visible_normal(random);
        const Vec3f refracted_direction =
            is_mirrored ? Vec3f(0)
                        : glm::refract(-interaction.view_direction, facet,
                                       is_inside ? interaction.ior : 1 / interaction.ior);
        const bool gets_through = refracted_direction != Vec3f(0);
        path.throughput *= fraction * (total / largest(fraction));
        path.direction =
            gets_through ? glm::normalize(refracted_direction) : interaction.facets().reflect_about(facet);
        path.last_event = is_mirrored && !is_inside ? Path::RayEvent::mirrored : Path::RayEvent::refracted;
        path.pdf = path.last_event == Path::RayEvent::mirrored ? interaction.facets().pdf(path.direction) : 0;
        path.has_mirrored = path.has_mirrored || path.last_event == Path::RayEvent::mirrored;
        if (gets_through) {
            path.origin -= interaction.geometric_normal * (2 * interaction.surface_offset);
            path.inside = is_inside ? Hits::no_hit : interaction.instance_id;
        }
    }
    // A shading normal may send the ray to the wrong side of the geometric surface.
    if ((glm::dot(path.direction, interaction.geometric_normal) < 0) == (path.origin == interaction.position))
        path.direction = glm::reflect(path.direction, interaction.geometric_normal);

    // Russian roulette.
    const float survival =
        path.bounces > 1 || path.interactions > 8 ? std::min(1.5F * largest(path.throughput), 1.0F) : 1;
    if (survival < 1 && path.sample_2d(for_survival).x >= survival) return;
    path.throughput /= survival;
    if (std::isfinite(path.direction.x + path.direction.y + path.direction.z)) path.far = far_away;
}

bool PathIntegrator::interact(Path& path, Interaction& interaction) const {
    if (interaction.opacity < 1) {
        // One random number serves consecutive translucent layers, so that a pixel's paths stay stratified.
        if (path.opacity_random < 0) path.opacity_random = path.sample_2d(for_opacity).x;
        if (!choose_and_rescale(path.opacity_random, interaction.opacity)) return false;
    }
    path.opacity_random = -1;
    if (surfaces_.instance(interaction.instance_id).shows_only_shadows && path.shows_background()) {
        catch_shadow(path, interaction);
        if (path.last_event == Path::RayEvent::camera) path.result.normal = interaction.normal;
        return false;
    }
    if (interaction.is_ground && !path.has_scattered)
        add_background(path, scenery_.ground_fade(glm::length(interaction.position)));
    if (interaction.is_ground && path.has_scattered && scenery_.shot.studio_lights)
        path.throughput *= studio_floor_bounce;
    if (path.last_event == Path::RayEvent::camera) {
        const float fog = fog_.is_on() ? fog_.at(interaction.position) : interaction.depth_cue;
        if (fog_.color()) {
            path.result.color += path.throughput * *fog_.color() * fog;
            path.result.albedo += path.throughput * *fog_.color() * fog;
            path.throughput *= 1 - fog;
        } else if (fog > 0) {
            add_background(path, fog);
        }
        path.result.albedo += path.throughput * interaction.color;
        path.result.normal = interaction.normal;
        path.result.depth = std::abs(interaction.position.z);
    }
    (path.last_event == Path::RayEvent::camera ? path.direct_emission : path.result.color) +=
        path.throughput * interaction.color * interaction.emission;
    if (path.bounces > scenery_.shot.settings.bounces || path.throughput == Vec3f(0)) {
        path.far = -1;
        return true;
    }

    // Roughen surfaces after a diffuse bounce, where sharp reflections would only make fireflies.
    interaction.alpha = std::max(interaction.alpha, path.has_scattered ? 0.2F : 0.002F);
    if (const float cosine = glm::dot(interaction.normal, interaction.view_direction); cosine < 0.01F)
        interaction.normal =
            glm::normalize(interaction.normal + interaction.view_direction * (0.01F - cosine));
    if (!scenery_.lamps.empty()) path.lamp = sample_lamps(path, interaction);
    if (sky_.needs_sampling()) path.sky = sample_sky(path, interaction);
    scatter(path, interaction);
    return true;
}

void PathIntegrator::trace_shadow_rays(Packet<Path>& paths, LightSample Path::* which, bool coherent) const {
    GatheredVectors origins;
    GatheredVectors directions;
    Packet<float> distances;
    for (int lane = 0; lane < packet_size; ++lane) {
        const LightSample& sample = paths[lane].*which;
        origins.set(lane, sample.origin);
        directions.set(lane, sample.direction);
        distances[lane] = sample.distance;
    }
    const Rays rays{origins.lanes(), directions.lanes(), 0, to_lanes(distances.data())};
    if (none_of(rays.live())) return;
    const GatheredVectors passed = gathered(surfaces_.transmittance(rays, coherent, which == &Path::sky) *
                                            marcher_.volumes.transmittance(rays));
    for (int lane = 0; lane < packet_size; ++lane) {
        Path& path = paths[lane];
        const Vec3f light = std::exchange(path.*which, {}).light;
        if (distances[lane] < 0) continue;
        if (std::exchange(path.catches_shadow, false)) {
            // The denoiser must see the shadow as missing light, and not as a darker albedo.
            if (path.last_event == Path::RayEvent::camera)
                path.result.albedo += path.throughput * (1.0F - passed.get(lane)) *
                                      sky_.background_at(path.screen_position, path.lens_shear);
            path.throughput *= passed.get(lane);
        } else {
            path.result.color += light * passed.get(lane);
        }
    }
}

Packet<PathResult> PathIntegrator::trace(glm::ivec2 corner, std::uint32_t number) const {
    Packet<Path> paths;
    for (int lane = 0; lane < packet_size; ++lane)
        start(paths[lane], corner + glm::ivec2(lane % block.x, lane / block.x), number);
    Hits hits;
    for (int round = 0; round < max_interactions; ++round) {
        GatheredVectors origins;
        GatheredVectors directions;
        for (int lane = 0; lane < packet_size; ++lane) {
            origins.set(lane, paths[lane].origin);
            directions.set(lane, paths[lane].direction);
        }
        const Rays rays{origins.lanes(), directions.lanes(),
                        Floats([&](int lane) { return paths[lane].near; }),
                        Floats([&](int lane) { return paths[lane].far; })};
        if (none_of(rays.live())) break;
        surfaces_.world.find_next_hits(rays, hits, round == 0);
        const SurfaceHits points = hits.any() ? surfaces_.evaluate_hits(rays, hits) : SurfaceHits();
        const std::optional<Reflectance> lobes =
            surfaces_.has_finishes() && hits.any() ? std::optional(Reflectance(points)) : std::nullopt;
        const Floats seen_far(
            [&](int lane) { return paths[lane].has_scattered ? -far_away : paths[lane].far; });
        const VolumeSamples glow =
            marcher_.march(up_to(hits, {rays.origin, rays.direction, rays.near, seen_far}));

        for (int lane = 0; lane < packet_size; ++lane) {
            Path& path = paths[lane];
            if (path.far < path.near) continue;
            const bool is_found = hits.instance_id[lane] != Hits::no_hit;
            add_volume_and_lamp_light(path, is_found ? hits.distance[lane] : path.far,
                                      {glow.color.lane(lane), glow.opacity[lane]});
            if (!is_found) {
                add_background(path, 1);
                path.far = -far_away;
                continue;
            }
            Interaction interaction{hits.instance_id[lane],
                                    points.position.lane(lane),
                                    points.geometric_normal.lane(lane),
                                    points.normal.lane(lane),
                                    -path.direction,
                                    points.color.lane(lane),
                                    points.surface_offset[lane],
                                    points.opacity[lane],
                                    points.depth_cue[lane],
                                    points.is_ground[lane] > 0,
                                    true,
                                    points.color.lane(lane)};
            if (lobes && points.is_plain[lane] == 0) {
                interaction.is_plain = false;
                interaction.diffuse = lobes->diffuse.lane(lane);
                interaction.specular = lobes->specular.lane(lane);
                interaction.transmitted = lobes->transmitted.lane(lane);
                interaction.alpha = points.roughness[lane] * points.roughness[lane];
                interaction.ior = points.ior[lane];
                interaction.emission = points.emission[lane];
            }
            if (interact(path, interaction)) {
                hits.instance_id[lane] = Hits::no_hit;
            } else {
                path.near = hits.distance[lane];
            }
            ++path.interactions;
        }
        trace_shadow_rays(paths, &Path::lamp, round == 0 && scenery_.lamps.size() == 1);
        if (sky_.needs_sampling()) trace_shadow_rays(paths, &Path::sky, false);
    }

    Packet<PathResult> results;
    for (int lane = 0; lane < packet_size; ++lane) {
        Vec3f& color = (results[lane] = paths[lane].result).color;
        if (!std::isfinite(color.r + color.g + color.b)) color = Vec3f(0);
        // Blurred emission needs its full energy. Sharp emission is clamped, or its edges would alias.
        const bool is_blurred = scenery_.lens_radius > 0 || scenery_.shot.camera.shutter > 0;
        if (!is_blurred) color += paths[lane].direct_emission;
        if (largest(color) > max_radiance) color *= max_radiance / largest(color);
        if (is_blurred) color += paths[lane].direct_emission;
        results[lane].albedo = glm::min(results[lane].albedo, max_radiance);
    }
    return results;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
