#include "renderers/raytracer/surfaces.hpp"

namespace oscar {

namespace {

/// Scaled, since the normal of a triangle is as small as its area.
GatheredVectors faces_of(const Hits& hits) {
    return gathered(hits.normal *
                    (1 / (abs(hits.normal.x) + abs(hits.normal.y) + abs(hits.normal.z) + 1e-36F)));
}

}  // namespace

Surfaces::Surfaces(const Scenery& shown, const EmbreeWorld& trees) : scenery(shown), world(trees) {
    placed_.reserve(scenery.things.size());
    for (const Scenery::Thing& thing : scenery.things) {
        const Mat3 normals = glm::transpose(glm::inverse(Mat3(thing.transform)));
        placed_.push_back({Look(*thing.instance, *thing.geometry, scenery.files),
                           glm::mat3(normals / std::cbrt(std::abs(glm::determinant(normals)))),
                           static_cast<float>(std::cbrt(std::abs(glm::determinant(Mat3(thing.to_own))))),
                           thing.instance->is_ground ? 1.0F : 0.0F});
        const Material& material = thing.instance->material;
        has_finishes_ = has_finishes_ || material.finish;
        lets_light_through_ = lets_light_through_ || material.opacity < 1 ||
                              placed_.back().look.varies_in_opacity() ||
                              (material.finish && material.finish->glass > 0);
    }
}

Rays Surfaces::camera_rays(const Floats& xs, const Floats& ys) const {
    const Floats right = (xs - scenery.centre.x) * scenery.pixel_size;
    const Floats up = (scenery.centre.y - ys) * scenery.pixel_size;
    const float behind = scenery.behind();
    const auto near = static_cast<float>(scenery.depths.low + behind);
    const auto far = static_cast<float>(std::min<double>(scenery.depths.high + behind, far_away));
    if (scenery.is_orthographic) return {{right, up, behind}, Vec3f(0, 0, -1), near, far};
    return {Vec3f(0), {right, up, -1}, near, far};
}

inline Spot Surfaces::spot_of(const Rays& rays, const Hits& hits, int lane, const Vec3f& own_face) const {
    const Placed& placed = placed_[hits.thing[lane]];
    SurfacePoint point{hits.primitive[lane], hits.u[lane], hits.v[lane], own_face};
    if (!placed.look.needs_width()) return placed.look.spot(point);
    const Vec3f direction = rays.direction.lane(lane);
    const Vec3f position = rays.origin.lane(lane) + direction * hits.distance[lane];
    // A slanting surface spreads a pixel one way only, so this goes half-way to that.
    const float slant =
        std::abs(glm::dot(glm::normalize(placed.normal_transform * own_face), glm::normalize(direction)));
    point.width = placed.scale * scenery.pixel_size * scenery.spread_at(-glm::length(position)) /
                  std::sqrt(std::max(slant, 0.01F));
    if (placed.look.is_programmed())
        point.position = transform_point(scenery.things[hits.thing[lane]].to_own, position);
    point.position.y *= 1 - placed.is_ground;
    return placed.look.spot(point);
}

Points Surfaces::points_of(const Rays& rays, const Hits& hits) const {
    GatheredVectors faces = faces_of(hits);
    GatheredVectors normals;
    GatheredVectors colors;
    Packet<float> opacities{};
    Packet<float> grounds{};
    Packet<Spot> spots;
    for (int lane = 0; lane < packet_size; ++lane) {
        if (hits.thing[lane] == Hits::nothing) continue;
        const Placed& placed = placed_[hits.thing[lane]];
        const Spot& spot = spots[lane] = spot_of(rays, hits, lane, faces.get(lane));
        faces.set(lane, placed.normal_transform * faces.get(lane));
        normals.set(lane, placed.normal_transform * spot.normal);
        colors.set(lane, spot.color);
        opacities[lane] = spot.opacity;
        grounds[lane] = placed.is_ground;
    }

    // Both sides of a surface look alike.
    Points points;
    points.to_eye = rays.direction.unit() * Floats(-1);
    points.face = faces.lanes().unit();
    points.face = points.face * choose(points.face.dot(points.to_eye) < 0, -1, 1);
    points.normal = normals.lanes().unit();
    points.normal = points.normal * choose(points.normal.dot(points.face) < 0, -1, 1);
    const Vectors position = rays.origin + rays.direction * to_lanes(hits.distance.data());
    points.lift = 1e-4F * max(abs(position.x) + abs(position.y) + abs(position.z),
                              Floats(scenery.is_orthographic ? 1.0F : 0.01F));
    points.position = position + points.face * points.lift;
    points.color = colors.lanes();
    points.opacity = to_lanes(opacities.data());
    points.is_ground = to_lanes(grounds.data());
    if (!has_finishes_) return points;

    const auto each = [&](float if_plain, const auto& of) {
        return Floats([&](int lane) {
            const bool is_finished =
                hits.thing[lane] != Hits::nothing && instance(hits.thing[lane]).material.finish;
            return is_finished
                       ? static_cast<float>(of(spots[lane], *instance(hits.thing[lane]).material.finish))
                       : if_plain;
        });
    };
    points.is_plain = each(1, [](const Spot&, const Finish&) { return 0; });
    points.metal = each(0, [](const Spot& spot, const Finish&) { return spot.metal; });
    points.roughness = each(1, [](const Spot& spot, const Finish&) { return spot.roughness; });
    points.emission = each(0, [](const Spot& spot, const Finish&) { return spot.emission; }) * scenery.gain;
    points.gloss = each(0, [](const Spot&, const Finish& finish) { return finish.gloss; });
    points.glass = each(0, [](const Spot&, const Finish& finish) { return finish.glass; });
    points.ior = each(1, [](const Spot&, const Finish& finish) { return finish.ior; });
    return points;
}

Vectors Surfaces::transmittance(Rays rays, bool coherent, bool glass_blocks) const {
    if (!lets_light_through_) return Vectors::all(choose(world.are_blocked(rays, coherent), 0, 1));
    Vectors passed = Vec3f(1);
    Hits hits;
    for (int layer = 0; layer < most_layers && any_of(rays.live()); ++layer) {
        world.find_next_hits(rays, hits, coherent);
        if (!hits.any()) break;
        const GatheredVectors faces = faces_of(hits);
        GatheredVectors shares;
        for (int lane = 0; lane < packet_size; ++lane) {
            shares.set(lane, Vec3f(1));
            if (hits.thing[lane] == Hits::nothing) continue;
            const Placed& placed = placed_[hits.thing[lane]];
            const std::optional<Finish>& finish = instance(hits.thing[lane]).material.finish;
            const auto glass =
                static_cast<float>(finish && !glass_blocks ? finish->glass * (1 - finish->metal) : 0);
            const Spot spot = glass > 0 || placed.look.varies_in_opacity()
                                  ? spot_of(rays, hits, lane, faces.get(lane))
                                  : placed.look.even();
            Vec3f through(0);
            if (glass > 0) {
                // Light that grazes glass is bent away, which leaves the rim of its shadow dark.
                const float grazing =
                    1 - std::abs(glm::dot(glm::normalize(placed.normal_transform * spot.normal),
                                          glm::normalize(rays.direction.lane(lane))));
                through =
                    glm::sqrt(spot.color) * glass *
                    std::max(0.95F - 2.4F * static_cast<float>(finish->ior - 1) * grazing * grazing, 0.1F);
            }
            shares.set(lane, glm::mix(Vec3f(1), through, spot.opacity));
        }
        passed = passed * shares.lanes();
        pass_through(rays, hits, hits.are_found() && passed.largest() >= least_weight);
    }
    return passed;
}

}  // namespace oscar
