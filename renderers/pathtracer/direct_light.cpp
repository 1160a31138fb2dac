#include "renderers/pathtracer/direct_light.hpp"

#include "renderers/pathtracer/lamp_sampling.hpp"
#include "renderers/tracing/lamp_light.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// The share of a lamp's light that surfaces send along the paths.
Vectors reflected_share(const Lamp& lamp, const LampSample& ray, const Paths& paths, const Interactions& at) {
    const Microfacets& facets = at.facets;
    const Floats cosine = ray.direction.dot(facets.normal);
    Vectors share = at.diffuse * cosine;
    if (!lamp.is_fill && any_of(at.have_highlights)) {
        const Floats halfway = facets.normal.dot((ray.direction + facets.view_direction).unit());
        add_where(at.have_highlights, share, Vectors::all(cosine * plain_highlight(halfway)));
    }
    if (const LaneMask are_specular = at.specular.largest() > 0 && !at.are_inside; any_of(are_specular)) {
        // Fill lights would show as large discs in a mirror, so they get a rough lobe instead.
        const Floats alpha = lamp.is_fill ? max(facets.alpha, 0.35F) : facets.alpha;
        Floats pdf = Microfacets{facets.normal, facets.view_direction, alpha}.pdf(ray.direction);
        if (!lamp.is_fill) pdf *= choose(paths.have_scattered(), 1, power_heuristic(ray.pdf, pdf));
        add_where(are_specular, share, at.specular * (pi_float * pdf));
    }
    return choose(cosine > 0, share, Vec3f(0));
}

}  // namespace

Vectors DirectLight::transmittance(const Rays& rays, bool glass_blocks) const {
    return any_of(rays.live()) ? surfaces_.transmittance(rays, glass_blocks) * volumes_.transmittance(rays)
                               : Vec3f(1);
}

DirectLight::ShadowRays DirectLight::sample_lamps(const Paths& paths, const Interactions& at,
                                                  const LaneMask& lanes, float fill_reach) const {
    // Reservoir sampling: one lamp is kept, with a probability proportional to its contribution.
    const Sampler::Points random = paths.sample(for_lamp);
    const SquarePoints on_lamp = random.xy();
    Floats choice = scenery_.lamps.size() > 1 ? random.z() : 0;
    ShadowRays kept{{at.position, Vec3f(0, 0, 1), 0, -1}, Vec3f(0)};
    Floats total = 0;
    for (const Lamp& lamp : scenery_.lamps) {
        const LampSample ray = sample_lamp(lamp, at.position, on_lamp);
        const Vectors light = reflected_share(lamp, ray, paths, at) * lamp.color * ray.strength;
        const LaneMask is_lit = lanes && ray.strength > 0 && light.largest() > 0;
        const Floats weight = choose(is_lit, light.largest(), 0);
        total += weight;
        const LaneMask is_kept = choose_and_rescale(choice, choose(is_lit, weight / total, 0));
        kept.light = choose(is_kept, light * (1 / weight), kept.light);
        kept.rays.direction = choose(is_kept, ray.direction, kept.rays.direction);
        kept.rays.far =
            choose(is_kept, lamp.is_fill ? min(ray.distance, fill_reach) : ray.distance, kept.rays.far);
    }
    kept.light = kept.light * paths.throughput * total;
    return kept;
}

void DirectLight::add_panorama(Paths& paths, const Interactions& at, const LaneMask& lanes) const {
    const auto [direction, pdf, radiance] = panorama_.pick(paths.sample(for_sky).xy(), scenery_);
    const Floats diffuse_pdf = direction.dot(at.facets.normal) * (1 / pi_float);
    const Rays rays{at.position, direction, 0, choose(lanes && diffuse_pdf > 0 && pdf > 0, far_away, -1)};
    Vectors share = at.diffuse * (diffuse_pdf * power_heuristic(pdf, diffuse_pdf));
    if (const LaneMask are_specular = at.specular.largest() > 0; any_of(are_specular)) {
        const Floats own = at.facets.pdf(direction);
        add_where(are_specular, share, at.specular * (own * power_heuristic(pdf, own)));
    }
    add_where(rays.live(), paths.results.color,
              paths.throughput * share * radiance * transmittance(rays, true) * (1 / pdf));
}

void DirectLight::add_reflected(Paths& paths, const Interactions& at, const LaneMask& lanes) const {
    if (!scenery_.lamps.empty()) {
        const ShadowRays shadow = sample_lamps(paths, at, lanes, far_away);
        add_where(shadow.rays.live(), paths.results.color, shadow.light * transmittance(shadow.rays, false));
    }
    if (sky_.needs_sampling()) add_panorama(paths, at, lanes && !at.are_inside);
}

void DirectLight::add_mirrored_lamps(Paths& paths, const Floats& distance) const {
    const LaneMask lanes = paths.rays.live() && paths.last_event == was_mirrored && !paths.have_scattered();
    if (none_of(lanes)) return;
    for (const Lamp& lamp : scenery_.lamps) {
        if (lamp.is_fill) continue;
        const LampSample ray = evaluate_lamp(lamp, paths.rays.origin, paths.rays.direction);
        const Floats strength = pi_float * ray.strength * ray.pdf * power_heuristic(paths.pdf, ray.pdf);
        add_where(lanes && ray.strength > 0 && ray.distance <= distance && ray.distance >= paths.rays.near,
                  paths.results.color, paths.throughput * lamp.color * strength);
    }
}

void DirectLight::catch_shadows(Paths& paths, Interactions at, const LaneMask& lanes) const {
    // Farther occluders hide no sky from a catcher, or it would be darkened out to the frame's edge.
    const float reach = 0.5F * static_cast<float>(scenery_.half_height);
    // One shadow ray goes to a lamp or the sky, chosen in proportion to the light that each gives the
    // catcher.
    at.diffuse = Vec3f(1);
    at.specular = Vec3f(0);
    ShadowRays shadow = sample_lamps(paths, at, lanes, reach);
    const Floats from_lamps = luminance_of(shadow.light);
    const Floats from_sky = luminance_of(sky_.irradiance(at.facets.normal, lanes) * paths.throughput);
    const LaneMask to_sky = lanes && paths.sample(for_survival).x() * (from_lamps + from_sky) >= from_lamps;
    shadow.rays.direction =
        choose(to_sky, sample_cosine_hemisphere(at.facets.normal, paths.sample(for_direction).xy()),
               shadow.rays.direction);
    shadow.rays.far = choose(to_sky, reach, shadow.rays.far);
    const Vectors passed = transmittance(shadow.rays, false);

    // The denoiser must see the shadow as missing light, and not as a darker albedo.
    const LaneMask direct = lanes && paths.are_from_camera();
    add_where(direct, paths.results.albedo,
              paths.throughput * (Vectors(Vec3f(1)) - passed) * sky_.background(paths, direct));
    paths.results.normal = choose(direct, at.facets.normal, paths.results.normal);
    paths.scale(lanes, passed);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
