#include "renderers/tracing/surfaces.hpp"

namespace oscar {

namespace {

/// Scaled, since the normal of a triangle is as small as its area.
Vectors faces_of(const Hits& hits) {
    return hits.normal * (1 / (hits.normal.sum_of_sizes() + 1e-36F));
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
        lets_light_through_ = lets_light_through_ || placed_.back().is_translucent() ||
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

inline SurfacePoint Surfaces::point_of(const Rays& rays, const Hits& hits, int lane,
                                       const Vec3f& own_face) const {
    const Placed& placed = placed_[hits.thing[lane]];
    SurfacePoint point{hits.primitive[lane], hits.u[lane], hits.v[lane], own_face};
    if (!placed.look.needs_width()) return point;
    const Vec3f direction = rays.direction.lane(lane);
    const Vec3f position = rays.origin.lane(lane) + direction * hits.distance[lane];
    // A slanting surface stretches the footprint along one axis only, so use the geometric mean.
    const float slant =
        std::abs(glm::dot(glm::normalize(placed.normal_transform * own_face), glm::normalize(direction)));
    point.width = placed.scale * scenery.pixel_size * scenery.spread_at(-glm::length(position)) /
                  std::sqrt(std::max(slant, 0.01F));
    if (placed.look.is_programmed())
        point.position = transform_point(scenery.things[hits.thing[lane]].to_own, position);
    point.position.y *= 1 - placed.is_ground;
    return point;
}

Spots Surfaces::detailed_spots(const Look& look, const Rays& rays, const Hits& hits, const LaneMask& lanes,
                               const Vectors& own_faces) const {
    static_assert(packet_size <= Look::batch_size);
    const GatheredVectors faces = gathered(own_faces);
    Packet<SurfacePoint> points;
    std::size_t count = 0;
    for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        points[count++] = point_of(rays, hits, lane, faces.get(lane));
    }
    Packet<Spot> found;
    look.spots(std::span(points).first(count), found);
    Packet<Spot> spots{};
    count = 0;
    for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1)
        spots[std::countr_zero(rest)] = found[count++];
    return Spots::of(spots);
}

Points Surfaces::points_of(const Rays& rays, const Hits& hits) const {
    const Vectors own_faces = faces_of(hits);
    Points points;
    hits.for_each_thing([&](std::uint32_t thing, const LaneMask& lanes, const Picks& primitives) {
        const Placed& placed = placed_[thing];
        const Spots spots = placed.look.needs_width()
                                ? detailed_spots(placed.look, rays, hits, lanes, own_faces)
                                : spots_of(placed.look, primitives, hits, own_faces);
        points.face = choose(lanes, placed.normal_transform * own_faces, points.face);
        points.normal = choose(lanes, placed.normal_transform * spots.normal, points.normal);
        points.color = choose(lanes, spots.color, points.color);
        where(lanes, points.opacity) = spots.opacity;
        where(lanes, points.is_ground) = placed.is_ground;
        if (!has_finishes_ || !instance(thing).material.finish) return;
        const Finish& finish = *instance(thing).material.finish;
        where(lanes, points.is_plain) = 0;
        where(lanes, points.metal) = spots.metal;
        where(lanes, points.roughness) = spots.roughness;
        where(lanes, points.emission) = spots.emission * scenery.gain;
        where(lanes, points.gloss) = static_cast<float>(finish.gloss);
        where(lanes, points.glass) = static_cast<float>(finish.glass);
        where(lanes, points.ior) = static_cast<float>(finish.ior);
    });

    // Both sides of a surface look alike.
    points.to_eye = rays.direction.unit() * Floats(-1);
    points.face = points.face.unit();
    points.face = points.face * choose(points.face.dot(points.to_eye) < 0, -1, 1);
    points.normal = points.normal.unit();
    points.normal = points.normal * choose(points.normal.dot(points.face) < 0, -1, 1);
    const Vectors position = rays.origin + rays.direction * to_lanes(hits.distance.data());
    points.lift = 1e-4F * max(position.sum_of_sizes(), Floats(scenery.is_orthographic ? 1.0F : 0.01F));
    points.position = position + points.face * points.lift;
    return points;
}

Vectors Surfaces::transmittance(Rays rays, bool coherent, bool glass_blocks) const {
    if (!lets_light_through_) return Vectors::all(choose(world.are_blocked(rays, coherent), 0, 1));
    Vectors passed = Vec3f(1);
    Hits hits;
    for (int layer = 0; layer < most_layers && any_of(rays.live()); ++layer) {
        world.find_next_hits(rays, hits, coherent);
        if (!hits.any()) break;
        const GatheredVectors faces = gathered(faces_of(hits));
        GatheredVectors shares;
        for (int lane = 0; lane < packet_size; ++lane) {
            shares.set(lane, Vec3f(1));
            if (hits.thing[lane] == Hits::nothing) continue;
            const Placed& placed = placed_[hits.thing[lane]];
            const std::optional<Finish>& finish = instance(hits.thing[lane]).material.finish;
            const auto glass =
                static_cast<float>(finish && !glass_blocks ? finish->glass * (1 - finish->metal) : 0);
            const Spot spot = glass > 0 || placed.look.varies_in_opacity()
                                  ? placed.look.spot(point_of(rays, hits, lane, faces.get(lane)))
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
