#include "renderers/raytracer/shader.hpp"

#include "renderers/common/eased.hpp"
#include "renderers/tracing/lamp_light.hpp"
#include "renderers/tracing/reflectance.hpp"

namespace oscar {

namespace {

/// A reflected or refracted ray that would contribute less is not traced.
constexpr float least_importance = 0.02F;
/// A rougher surface mirrors only the sky.
constexpr float roughest_mirror = 0.32F;

bool is_see_through(const Surfaces& surfaces, std::uint32_t thing) {
    return surfaces.is_translucent(thing) || surfaces.instance(thing).shows_only_shadows;
}

Vectors for_each_lane(const LaneMask& wanted, const auto& work) {
    GatheredVectors found;
    for (unsigned rest = bits_of(wanted); rest != 0; rest &= rest - 1)
        found.set(std::countr_zero(rest), work(std::countr_zero(rest)));
    return found.lanes();
}

/// Mixes the hit surfaces into each lane's hash. Each sphere counts as a surface of its own.
Ints with_surfaces(const Ints& earlier, const Hits& hits, const Scenery& scenery) {
    Packet<std::uint32_t> hashes = from_lanes(earlier);
    for (int lane = 0; lane < packet_size; ++lane) {
        const std::uint32_t thing = hits.thing[lane];
        if (thing == Hits::nothing) continue;
        const std::uint32_t sphere =
            scenery.things[thing].geometry->is<TriangleMesh>() ? 0 : hits.primitive[lane];
        hashes[lane] = hashes[lane] * 31 + (thing + 1) * 0x9E3779B1U + sphere;
    }
    return to_lanes(hashes.data());
}

}  // namespace

Shader::Shader(const Surfaces& surfaces, const Occlusion* occlusion)
    : sky(surfaces.scenery),
      surfaces_(surfaces),
      scenery_(surfaces.scenery),
      occlusion_(occlusion),
      air_(scenery_),
      most_turns_(scenery_.shot.settings.quality == Quality::draft ? 2 : 7) {
    for (std::uint32_t i = 0; i < scenery_.things.size(); ++i) {
        if (surfaces.instance(i).shows_only_shadows) catcher_ = i;
        has_see_through_ = has_see_through_ || is_see_through(surfaces, i);
    }
}

bool Shader::needs_rays(const Surfaces& surfaces) {
    for (std::uint32_t i = 0; i < surfaces.scenery.things.size(); ++i) {
        const std::optional<Finish>& finish = surfaces.instance(i).material.finish;
        if (is_see_through(surfaces, i) ||
            (finish && (finish->glass > 0 || finish->roughness < roughest_mirror + 0.001 ||
                        (finish->program && finish->program->sets(SurfaceProgram::roughness)))))
            return true;
    }
    return surfaces.scenery.shot.settings.shadows;
}

bool Shader::is_any_see_through(const Hits& hits) const {
    return has_see_through_ && std::ranges::any_of(hits.thing, [&](std::uint32_t thing) {
               return thing != Hits::nothing && is_see_through(surfaces_, thing);
           });
}

Vectors Shader::light(const Points& points, const Reflectance* shares, const Openness* openness,
                      bool has_shadows) const {
    const Vectors& matte = shares != nullptr ? shares->scattered : points.color;
    const Floats open = openness != nullptr ? (*openness)[0] : Floats(1);
    // Light that has bounced about keeps even a closed corner from going black.
    const Floats shelter = 0.15F + 0.85F * open;
    Vectors color;
    if (scenery_.shot.environment) {
        // Under an environment, approximate that bounce as coming from surfaces of the same colour.
        const auto bounced = [&](const Floats& own) { return shelter / (1 - own * (1 - shelter)); };
        color = matte * Vectors(bounced(points.color.x), bounced(points.color.y), bounced(points.color.z)) *
                for_each_lane(points.opacity > 0,
                              [&](int lane) { return sky.light_on(points.normal.lane(lane)); });
    } else {
        const Floats upness = (1 + points.normal.dot(scenery_.up)) * 0.5F;
        color = matte *
                ((scenery_.ground_light + (scenery_.sky_light - scenery_.ground_light) * upness) * shelter);
    }
    for (std::size_t i = 0; i < scenery_.lamps.size(); ++i) {
        const Lamp& lamp = scenery_.lamps[i];
        const Arrival arrival = arrival_of(lamp, points.position);
        const Floats facing = max(points.normal.dot(arrival.direction), Floats(0));
        Vectors arriving = Vectors(lamp.color) * (arrival.strength * facing);
        if (lamp.is_fill) {
            arriving = arriving * shelter;
        } else if (const int channel = openness != nullptr ? occlusion_->channel_of(i) : 0; channel > 0) {
            arriving = arriving * (*openness)[channel];
        } else if (const LaneMask is_lit = arrival.strength * facing * points.opacity > 0;
                   has_shadows && any_of(is_lit)) {
            arriving = arriving * surfaces_.transmittance({points.position, arrival.direction, 0,
                                                           choose(is_lit, arrival.distance, -1)},
                                                          true);
        }
        Vectors sent = matte;
        if (!lamp.is_fill || shares != nullptr) {
            const Floats halfway = points.normal.dot((points.to_eye + arrival.direction).unit());
            if (!lamp.is_fill)
                sent = sent + Vectors::all(glint_of(halfway) * (1 - points.is_ground) *
                                           (shares != nullptr ? points.is_plain : 1));
            if (shares != nullptr) {
                // A wide lamp in a smooth surface looks much like a small one in a rough surface.
                const Floats width =
                    sqrt(points.roughness * points.roughness * points.roughness * points.roughness +
                         0.2F * arrival.spread * arrival.spread + 1e-4F);
                const Floats slopes = 2 * (facing * points.normal.dot(points.to_eye));
                sent = sent +
                       shares->mirrored * (facet_density(halfway, width) /
                                           (2 * (abs(slopes) * (1 - width) +
                                                 width * (facing + abs(points.normal.dot(points.to_eye)))) +
                                            0.05F));
            }
        }
        color = color + sent * arriving;
    }
    return shares != nullptr ? color + points.color * points.emission : color;
}

Samples Shader::pass_on(const Points& points, const Reflectance& shares, const Trip& trip,
                        const Floats& weight, const Floats& shelter) const {
    const Floats cosine = points.normal.dot(points.to_eye);
    const Floats ratio = choose(trip.is_inside > 0, points.ior, 1 / points.ior);
    const Floats squared = 1 - ratio * ratio * (1 - cosine * cosine);
    const Floats is_trapped = choose(squared < 0, 1, 0);
    const Vectors mirrored = shares.mirrored + shares.refracted * is_trapped;
    const Vectors refracted = shares.refracted * (1 - is_trapped);
    const auto trace = [&](const Vectors& origin, const Vectors& direction, const Floats& share,
                           bool is_mirror) {
        Trip next = trip;
        ++next.turns;
        next.importance *= share * weight;
        // A totally internally reflected ray still counts as looking through the glass.
        next.was_mirrored =
            trip.was_mirrored || (is_mirror && none_of(is_trapped * shares.refracted.largest() > 0));
        if (!is_mirror) next.is_inside = 1 - trip.is_inside;
        const LaneMask is_wanted = next.importance > (trip.turns < most_turns_ ? least_importance : far_away);
        return std::pair(choose(is_wanted, 1, 0),
                         any_of(is_wanted)
                             ? follow({origin, direction, 0, choose(is_wanted, far_away, -1)}, next)
                             : Samples{Vec3f(0), 0});
    };

    // A rough surface shows only the sky, blurred.
    Vectors away = points.normal * (2 * cosine) - points.to_eye;
    away = (away - points.face * (2 * min(away.dot(points.face), Floats(0)))).unit();
    const Vectors blurred = for_each_lane(mirrored.largest() * weight > 0,
                                          [&](int lane) {
                                              const float roughness = points.roughness[lane];
                                              return sky.mirrored(away.lane(lane), 3 * roughness * roughness);
                                          }) *
                            (scenery_.shot.environment ? Floats(1) : shelter);
    const Floats sharpness = 1 - eased((points.roughness - 0.04F) / (roughest_mirror - 0.04F));
    const auto [is_traced, in_mirror] = trace(points.position, away, mirrored.largest() * sharpness, true);
    Samples found{mirrored * blurred.mixed(in_mirror.color, sharpness * is_traced), 0};
    if (none_of(refracted.largest() * weight > 0)) return found;

    const Vectors bent =
        (points.normal * (ratio * cosine - sqrt(max(squared, Floats(0)))) - points.to_eye * ratio).unit();
    const Floats frost = 0.85F * eased((points.roughness - 0.02F) / 0.48F);
    const auto [is_seen, behind] = trace(points.beneath(), bent, refracted.largest() * (1 - frost), false);
    const Vectors milky = for_each_lane(refracted.largest() * weight > 0, [&](int lane) {
        return sky.through_glass({trip.xs[lane], trip.ys[lane]}, -points.to_eye.lane(lane)) * 0.55F +
               sky.mirrored(points.normal.lane(lane), 1) * 0.45F;
    });
    found.color = found.color + refracted * milky.mixed(behind.color, (1 - frost) * is_seen);
    found.cover = refracted.mean() * (1 - frost) * is_seen * (1 - behind.cover);
    return found;
}

Vectors Shader::beyond(const Rays& rays, const Trip& trip) const {
    if (trip.turns == 0 && sky.has_even_rows())
        return Picks(truncated(clamped(trip.ys, 0, 2 * scenery_.centre.y - 1))).from(&sky.row(0));
    return for_each_lane(rays.live(), [&](int lane) {
        const Vec2f place(trip.xs[lane], trip.ys[lane]);
        if (trip.turns == 0) return sky.behind(place, scenery_.lean);
        return trip.was_mirrored ? sky.mirrored(rays.direction.lane(lane), 0)
                                 : sky.through_glass(place, rays.direction.lane(lane));
    });
}

void Shader::add_volumes(const Rays& rays, const Hits& hits, Samples& samples, Floats& weight) const {
    Packet<float> hidden{};
    const Vectors glow = for_each_lane(rays.live(), [&](int lane) {
        const glm::vec4 found =
            air_.march(rays.origin.lane(lane), rays.direction.lane(lane), rays.near[lane],
                       hits.thing[lane] != Hits::nothing ? hits.distance[lane] : rays.far[lane]);
        hidden[lane] = found.a;
        return Vec3f(found);
    });
    samples.color = samples.color + glow * weight;
    samples.cover += to_lanes(hidden.data()) * weight;
    weight *= 1 - to_lanes(hidden.data());
}

Samples Shader::follow(Rays rays, const Trip& trip, const Hits* first) const {
    const Rays whole = rays;
    const bool has_shadows = scenery_.shot.settings.shadows;
    const float clearness = sky.is_clear() && !trip.was_mirrored ? 1 : 0;
    Samples samples{Vec3f(0), 0};
    Floats weight = 1;
    // Layers are told apart by their distances, so all must be measured in the same way.
    if (first != nullptr && is_any_see_through(*first)) first = nullptr;
    Hits traced;
    const Hits& hits = first != nullptr ? *first : traced;
    for (int layer = 0; layer < Surfaces::most_layers && any_of(rays.live()); ++layer) {
        if (first == nullptr) surfaces_.world.find_next_hits(rays, traced, trip.turns == 0);
        if (air_.has_volumes()) add_volumes(rays, hits, samples, weight);
        if (!hits.any()) break;
        Points points = surfaces_.points_of(rays, hits);
        if (first == nullptr) samples.surface = with_surfaces(samples.surface, hits, scenery_);
        const bool is_probed = occlusion_ != nullptr && layer == 0 && trip.turns == 0;
        const Openness openness = is_probed ? occlusion_->openness(trip.xs, trip.ys, points) : Openness();
        const std::optional<Reflectance> shares =
            surfaces_.has_finishes() ? std::optional(Reflectance(points)) : std::nullopt;
        Vectors seen =
            light(points, shares ? &*shares : nullptr, is_probed ? &openness : nullptr, has_shadows);
        Floats solidity = 1;
        if (catcher_ != Hits::nothing && !trip.was_mirrored) {
            // The catcher is black, and its opacity is the fraction of its light that shadows remove.
            const LaneMask is_catcher =
                Floats([&](int lane) { return hits.thing[lane] == catcher_ ? 1.0F : 0.0F; }) > 0;
            const Floats kept =
                seen.mean() / (light(points, shares ? &*shares : nullptr, nullptr, false).mean() + 1e-9F);
            points.opacity *= choose(is_catcher, max(1 - kept, Floats(0)), 1);
            seen = seen * choose(is_catcher, 0, 1);
        }
        if (shares && any_of((shares->mirrored + shares->refracted).largest() * points.opacity > 0)) {
            const Samples more = pass_on(points, *shares, trip, weight * points.opacity,
                                         is_probed ? 0.3F + 0.7F * openness[0] : Floats(1));
            seen = seen + more.color;
            solidity -= clearness * more.cover;
        }
        seen = {min(seen.x, Floats(1)), min(seen.y, Floats(1)), min(seen.z, Floats(1))};
        if (air_.has_fog() && trip.turns == 0) {
            const Floats fog([&](int lane) { return air_.fog_at(points.position.lane(lane)); });
            seen = seen.mixed(air_.fog_color() ? Vectors(*air_.fog_color()) : beyond(whole, trip), fog);
            solidity += ((air_.fog_color() ? 1 : 1 - clearness) - solidity) * fog;
        }
        if (any_of(points.is_ground > 0)) {
            const Floats fading =
                points.is_ground * ground_fading(sqrt(points.position.dot(points.position)), scenery_);
            seen = seen.mixed(beyond(whole, trip), fading);
            solidity *= 1 - clearness * fading;
        }
        samples.color = samples.color + seen * (weight * points.opacity);
        samples.cover += solidity * weight * points.opacity;
        weight *= 1 - points.opacity;
        if (first != nullptr) break;
        pass_through(rays, hits, hits.are_found() && weight >= Surfaces::least_weight);
    }
    if (any_of(weight > 0)) samples.color = samples.color + beyond(whole, trip) * weight;
    return samples;
}

Samples Shader::shade(const Floats& xs, const Floats& ys, const Hits* first) const {
    return follow(surfaces_.camera_rays(xs, ys), {xs, ys}, first);
}

}  // namespace oscar
