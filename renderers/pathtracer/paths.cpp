#include "renderers/pathtracer/paths.hpp"

#include "renderers/pathtracer/lamp_sampling.hpp"
#include "renderers/pathtracer/sampler.hpp"
#include "renderers/pathtracer/scattering.hpp"
#include "renderers/tracing/lamp_light.hpp"
#include "stage/pictures/panorama.hpp"

// At each surface, one lamp is sampled, and the panorama if there is one. Reflected rays can hit both too,
// and the two estimates are weighted by the power heuristic. Lamps shine straight through glass and are not
// reflected onto diffuse surfaces, so there are no caustics, and none of their noise.

namespace oscar {

namespace {

constexpr int most_meetings = 96;
/// A path's radiance is clamped to this multiple of white, to suppress fireflies.
constexpr float brightest = 12;
/// The studio's ambient light already includes a floor's bounce, so a real floor reflects only this fraction.
constexpr float studio_floor_bounce = 0.4F;

enum Use : std::uint8_t { for_opacity, for_lamp, for_sky, for_direction, for_survival, uses };

float largest(const Vec3f& color) {
    return std::max({color.r, color.g, color.b});
}

float credit(float own_density, float other_density) {
    const float ratio = other_density / own_density;
    return own_density > 0 ? 1 / (1 + ratio * ratio) : 1;
}

/// Whether `random` is below `fraction`. Either way it is rescaled to between 0 and 1, to be used again.
bool falls_in(float& chance, float share) {
    const bool is_within = chance < share;
    chance = std::min(is_within ? chance / share : (chance - share) / (1 - share), 0.999999F);
    return is_within;
}

}  // namespace

/// A shadow ray, and the light that it adds if it is not blocked.
struct Paths::Glimmer {
    Vec3f light{0};
    Vec3f origin{0};
    Vec3f direction{0, 0, 1};
    float distance = -1;
};

struct Paths::Path {
    enum class Last : std::uint8_t { camera, refracted, mirrored, scattered };

    Vec2f chance(Use use) const { return sampler.pair(2 + meetings * uses + use); }
    /// Whether the path has only been refracted so far, so that a transparent background would show.
    bool is_see_through() const { return last <= Last::refracted && !has_scattered && !has_mirrored; }

    Sampler sampler;
    Vec2f place;
    Vec2f lean;
    Vec3f origin;
    Vec3f direction;
    float near;
    float far;  ///< Less than `near` once the path has ended.
    Vec3f weight{1};
    Last last = Last::camera;
    bool has_scattered = false;
    bool has_mirrored = false;
    bool catches_shadow = false;  ///< `lamp` then attenuates the throughput, and adds no light.
    float density = 0;            ///< The pdf of `direction`; 0 if light sampling could not produce it.
    float veil_chance = -1;
    Vec3f glow{0};  ///< Emission that the camera sees directly.
    std::uint32_t inside = Hits::nothing;
    int meetings = 0;
    int bounces = 0;
    Glimmer lamp;
    Glimmer sky;
    PathResult result{.cover = 1};
};

struct Paths::Meeting {
    std::uint32_t thing;
    Vec3f position;
    Vec3f face;
    Vec3f normal;
    Vec3f to_eye;
    Vec3f color;
    float lift;
    float opacity;
    bool is_ground;
    bool is_plain = true;
    Vec3f scattered;
    Vec3f mirrored{0};
    Vec3f refracted{0};
    float width = 1;  ///< The GGX width: the roughness squared.
    float ior = 1;
    float emission = 0;

    Microfacets facets() const { return {normal, to_eye, width}; }
};

void Paths::start(Path& path, glm::ivec2 pixel, std::uint32_t number) const {
    path.sampler = {pixel, number};
    path.place = Vec2f(pixel) + path.sampler.pair(0);
    const Vec3f through = scenery_.point_at(path.place);
    const Vec2f chance = scenery_.lens_radius > 0 ? path.sampler.pair(1) : Vec2f(0);
    const Vec3f lens = scenery_.lens_radius > 0
                           ? at_height(0, scenery_.lens_radius * std::sqrt(chance.x), chance.y)
                           : Vec3f(0);
    path.lean = lens / scenery_.focus;
    const float behind = scenery_.behind();
    const Vec3f course = (scenery_.is_orthographic ? Vec3f(0, 0, -1) : through) - Vec3f(path.lean, 0);
    const float stretch = glm::length(course);
    path.origin = lens + (scenery_.is_orthographic ? Vec3f(Vec2f(through), 0) - course * behind : Vec3f(0));
    path.direction = course / stretch;
    path.near = static_cast<float>(scenery_.depths.low + behind) * stretch;
    path.far = static_cast<float>(std::min<double>((scenery_.depths.high + behind) * stretch, far_away));
}

void Paths::cross_air(Path& path, float distance) const {
    if (path.has_scattered) return;
    if (air_.has_volumes()) {
        const glm::vec4 glow = air_.march(path.origin, path.direction, path.near, distance);
        path.result.color += path.weight * Vec3f(glow);
        if (path.last == Path::Last::camera) path.result.own_color += path.weight * Vec3f(glow);
        path.weight *= 1 - glow.a;
    }
    if (path.last != Path::Last::mirrored) return;
    for (const Lamp& lamp : scenery_.lamps) {
        const LampRay ray = ray_along(lamp, path.origin, path.direction);
        if (!lamp.is_fill && ray.strength > 0 && ray.distance <= distance && ray.distance >= path.near)
            path.result.color += path.weight * lamp.color *
                                 (pi_float * ray.strength * ray.density * credit(path.density, ray.density));
    }
}

void Paths::leave(Path& path, float share) const {
    Vec3f light;
    if (path.last == Path::Last::camera) {
        light = sky_.behind(path.place, path.lean);
        path.result.own_color += path.weight * light * share;
    } else if (path.is_see_through()) {
        light = sky_.through_glass(path.place, path.direction);
    } else {
        light = path.has_scattered ? sky_.light(path.direction) : sky_.mirrored(path.direction, 0);
        if (sky_.is_uneven()) light *= credit(path.density, sky_.density(path.direction));
    }
    path.result.color += path.weight * light * share;
    if (sky_.is_clear() && path.is_see_through())
        path.result.cover -= std::min(brightness(path.weight), 1.0F) * share;
    path.weight *= 1 - share;
}

Paths::Glimmer Paths::seek_lamp(const Path& path, const Meeting& meeting) const {
    // Reservoir sampling: one lamp is kept, with a probability proportional to its contribution.
    const Vec2f chance = path.chance(for_lamp);
    float choice = scenery_.lamps.size() > 1 ? path.chance(for_opacity).y : 0;
    const bool is_shiny = meeting.mirrored != Vec3f(0) && path.inside != meeting.thing;
    Glimmer kept;
    float total = 0;
    for (const Lamp& lamp : scenery_.lamps) {
        const LampRay ray = pick_ray(lamp, meeting.position, chance);
        const float cosine = glm::dot(ray.direction, meeting.normal);
        if (!(cosine > 0 && ray.strength > 0)) continue;
        Vec3f sent = meeting.scattered * cosine;
        if (meeting.is_plain && !meeting.is_ground && !lamp.is_fill && !path.has_scattered)
            sent +=
                cosine * glint_of(glm::dot(meeting.normal, glm::normalize(ray.direction + meeting.to_eye)));
        if (is_shiny && lamp.is_fill) {
            // In a mirror, the studio's fills would be large discs. They only give a sheen.
            const Microfacets rough(meeting.normal, meeting.to_eye, std::max(meeting.width, 0.35F));
            sent += meeting.mirrored * (pi_float * rough.density(ray.direction));
        } else if (is_shiny) {
            const float density = meeting.facets().density(ray.direction);
            sent += meeting.mirrored *
                    (pi_float * density * (path.has_scattered ? 1 : credit(ray.density, density)));
        }
        const Vec3f light = sent * lamp.color * ray.strength;
        const float offer = largest(light);
        if (!(offer > 0)) continue;
        total += offer;
        if (falls_in(choice, offer / total))
            kept = {light / offer, meeting.position, ray.direction,
                    path.catches_shadow && lamp.is_fill ? catcher_reach() : ray.distance};
    }
    kept.light *= path.weight * total;
    return kept;
}

Paths::Glimmer Paths::seek_sky(const Path& path, const Meeting& meeting) const {
    const Vec3f direction = sky_.pick(path.chance(for_sky));
    const float cosine = glm::dot(direction, meeting.normal);
    const float density = sky_.density(direction);
    if (!(cosine > 0 && density > 0) || path.inside == meeting.thing) return {};
    Vec3f sent = meeting.scattered * (cosine / pi_float * credit(density, cosine / pi_float));
    if (meeting.mirrored != Vec3f(0)) {
        const float own = meeting.facets().density(direction);
        sent += meeting.mirrored * (own * credit(density, own));
    }
    return {path.weight * sent * sky_.light(direction) / density, meeting.position, direction, far_away};
}

void Paths::catch_shadow(Path& path, const Meeting& meeting) const {
    // Send one shadow ray towards the floor's light; its transmittance scales the path's throughput.
    Meeting white = meeting;
    white.scattered = Vec3f(1);
    white.mirrored = Vec3f(0);
    path.catches_shadow = true;
    path.lamp = seek_lamp(path, white);
    const float from_lamps = brightness(path.lamp.light);
    const float from_sky = brightness(sky_.light_on(meeting.normal) * path.weight);
    if (path.chance(for_survival).x * (from_lamps + from_sky) >= from_lamps)
        path.lamp = {Vec3f(0), meeting.position, matte_direction(meeting.normal, path.chance(for_direction)),
                     catcher_reach()};
}

void Paths::scatter(Path& path, const Meeting& meeting) const {
    const float matte = largest(meeting.scattered);
    const float shiny = largest(meeting.mirrored);
    const float total = matte + shiny + largest(meeting.refracted);
    Vec2f chance = path.chance(for_direction);
    path.origin = meeting.position;
    path.near = 0;
    path.far = -1;
    if (!(total > 0)) return;
    if (falls_in(chance.x, matte / total)) {
        path.direction = matte_direction(meeting.normal, chance);
        path.density = glm::dot(path.direction, meeting.normal) / pi_float;
        path.weight *= meeting.scattered * (total / matte);
        path.last = Path::Last::scattered;
        path.has_scattered = true;
        ++path.bounces;
    } else {
        const bool is_mirrored = falls_in(chance.x, shiny / (total - matte));
        const bool is_inside = path.inside == meeting.thing;
        const Vec3f& share = is_mirrored ? meeting.mirrored : meeting.refracted;
        const Vec3f facet = meeting.facets().pick(chance);
        const Vec3f bent =
            is_mirrored ? Vec3f(0)
                        : glm::refract(-meeting.to_eye, facet, is_inside ? meeting.ior : 1 / meeting.ior);
        const bool gets_through = bent != Vec3f(0);
        path.weight *= share * (total / largest(share));
        path.direction = gets_through ? glm::normalize(bent) : meeting.facets().mirror_in(facet);
        path.last = is_mirrored && !is_inside ? Path::Last::mirrored : Path::Last::refracted;
        path.density = path.last == Path::Last::mirrored ? meeting.facets().density(path.direction) : 0;
        path.has_mirrored = path.has_mirrored || path.last == Path::Last::mirrored;
        if (gets_through) {
            path.origin -= meeting.face * (2 * meeting.lift);
            path.inside = is_inside ? Hits::nothing : meeting.thing;
        }
    }
    // A shading normal may send the ray to the wrong side of the geometric surface.
    if ((glm::dot(path.direction, meeting.face) < 0) == (path.origin == meeting.position))
        path.direction = glm::reflect(path.direction, meeting.face);

    const float survival =
        path.bounces > 1 || path.meetings > 8 ? std::min(1.5F * largest(path.weight), 1.0F) : 1;
    if (survival < 1 && path.chance(for_survival).x >= survival) return;
    path.weight /= survival;
    if (std::isfinite(path.direction.x + path.direction.y + path.direction.z)) path.far = far_away;
}

bool Paths::meet(Path& path, Meeting& meeting) const {
    if (meeting.opacity < 1) {
        // One random number serves consecutive translucent layers, so that a pixel's paths stay stratified.
        if (path.veil_chance < 0) path.veil_chance = path.chance(for_opacity).x;
        if (!falls_in(path.veil_chance, meeting.opacity)) return false;
    }
    path.veil_chance = -1;
    if (surfaces_.instance(meeting.thing).shows_only_shadows && path.is_see_through()) {
        catch_shadow(path, meeting);
        if (path.last == Path::Last::camera) path.result.normal = meeting.normal;
        return false;
    }
    if (meeting.is_ground && !path.has_scattered)
        leave(path, ground_fading(glm::length(meeting.position), scenery_));
    if (meeting.is_ground && path.has_scattered && scenery_.shot.studio_lights)
        path.weight *= studio_floor_bounce;
    if (path.last == Path::Last::camera) {
        const float fog = air_.has_fog() ? air_.fog_at(meeting.position) : 0;
        if (air_.fog_color()) {
            path.result.color += path.weight * *air_.fog_color() * fog;
            path.result.own_color += path.weight * *air_.fog_color() * fog;
            path.weight *= 1 - fog;
        } else if (fog > 0) {
            leave(path, fog);
        }
        path.result.own_color += path.weight * meeting.color;
        path.result.normal = meeting.normal;
        path.result.depth = std::abs(meeting.position.z);
    }
    (path.last == Path::Last::camera ? path.glow : path.result.color) +=
        path.weight * meeting.color * meeting.emission;
    if (path.bounces > scenery_.shot.settings.bounces || path.weight == Vec3f(0)) {
        path.far = -1;
        return true;
    }

    // Roughen surfaces after a diffuse bounce, where sharp reflections would only make fireflies.
    meeting.width = std::max(meeting.width, path.has_scattered ? 0.2F : 0.002F);
    if (const float cosine = glm::dot(meeting.normal, meeting.to_eye); cosine < 0.01F)
        meeting.normal = glm::normalize(meeting.normal + meeting.to_eye * (0.01F - cosine));
    if (!scenery_.lamps.empty()) path.lamp = seek_lamp(path, meeting);
    if (sky_.is_uneven()) path.sky = seek_sky(path, meeting);
    scatter(path, meeting);
    return true;
}

void Paths::gather(Packet<Path>& paths, Glimmer Path::* which, bool coherent) const {
    GatheredVectors origins;
    GatheredVectors directions;
    Packet<float> distances;
    for (int lane = 0; lane < packet_size; ++lane) {
        const Glimmer& glimmer = paths[lane].*which;
        origins.set(lane, glimmer.origin);
        directions.set(lane, glimmer.direction);
        distances[lane] = glimmer.distance;
    }
    const Rays rays{origins.lanes(), directions.lanes(), 0, to_lanes(distances.data())};
    if (none_of(rays.live())) return;
    const GatheredVectors passed = gathered(surfaces_.transmittance(rays, coherent, which == &Path::sky));
    for (int lane = 0; lane < packet_size; ++lane) {
        Path& path = paths[lane];
        const Vec3f light = std::exchange(path.*which, {}).light;
        if (distances[lane] < 0) continue;
        if (std::exchange(path.catches_shadow, false)) {
            // The denoiser must see the shadow as missing light, and not as a darker albedo.
            if (path.last == Path::Last::camera)
                path.result.own_color +=
                    path.weight * (1.0F - passed.get(lane)) * sky_.behind(path.place, path.lean);
            path.weight *= passed.get(lane);
        } else {
            path.result.color += light * passed.get(lane);
        }
    }
}

Packet<PathResult> Paths::trace(glm::ivec2 corner, std::uint32_t number) const {
    Packet<Path> paths;
    for (int lane = 0; lane < packet_size; ++lane)
        start(paths[lane], corner + glm::ivec2(lane % block.x, lane / block.x), number);
    Hits hits;
    for (int round = 0; round < most_meetings; ++round) {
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
        const Points points = hits.any() ? surfaces_.points_of(rays, hits) : Points();
        const std::optional<Reflectance> shares =
            surfaces_.has_finishes() && hits.any() ? std::optional(Reflectance(points)) : std::nullopt;

        for (int lane = 0; lane < packet_size; ++lane) {
            Path& path = paths[lane];
            if (path.far < path.near) continue;
            const bool is_found = hits.thing[lane] != Hits::nothing;
            cross_air(path, is_found ? hits.distance[lane] : path.far);
            if (!is_found) {
                leave(path, 1);
                path.far = -far_away;
                continue;
            }
            Meeting meeting{hits.thing[lane],
                            points.position.lane(lane),
                            points.face.lane(lane),
                            points.normal.lane(lane),
                            -path.direction,
                            points.color.lane(lane),
                            points.lift[lane],
                            points.opacity[lane],
                            points.is_ground[lane] > 0,
                            true,
                            points.color.lane(lane)};
            if (shares && points.is_plain[lane] == 0) {
                meeting.is_plain = false;
                meeting.scattered = shares->scattered.lane(lane);
                meeting.mirrored = shares->mirrored.lane(lane);
                meeting.refracted = shares->refracted.lane(lane);
                meeting.width = points.roughness[lane] * points.roughness[lane];
                meeting.ior = points.ior[lane];
                meeting.emission = points.emission[lane];
            }
            if (meet(path, meeting)) {
                hits.thing[lane] = Hits::nothing;
            } else {
                path.near = hits.distance[lane];
            }
            ++path.meetings;
        }
        gather(paths, &Path::lamp, round == 0 && scenery_.lamps.size() == 1);
        if (sky_.is_uneven()) gather(paths, &Path::sky, false);
    }

    Packet<PathResult> results;
    for (int lane = 0; lane < packet_size; ++lane) {
        Vec3f& color = (results[lane] = paths[lane].result).color;
        if (!std::isfinite(color.r + color.g + color.b)) color = Vec3f(0);
        // Blurred emission needs its full energy. Sharp emission is clamped, or its edges would alias.
        const bool is_blurred = scenery_.lens_radius > 0 || scenery_.shot.camera.shutter > 0;
        if (!is_blurred) color += paths[lane].glow;
        if (largest(color) > brightest) color *= brightest / largest(color);
        if (is_blurred) color += paths[lane].glow;
        results[lane].own_color = glm::min(results[lane].own_color, brightest);
    }
    return results;
}

}  // namespace oscar
