#include "renderers/tracing/surfaces.hpp"

#include <map>

#include "renderers/common/depth_cue.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

namespace {

/// Scaled, since the normal of a triangle is as small as its area.
Vectors geometric_normals_of(const Hits& hits) {
    return hits.normal * (1 / (hits.normal.l1_norm() + 1e-36F));
}

Bounds bounds_with_radii(const Geometry& geometry) {
    const Bounds bounds = geometry.common().bounds();
    const auto* particles = geometry.get_if<ParticleSet>();
    return Bounds{bounds.low - geometry.common().origin, bounds.high - geometry.common().origin}.grown(
        particles != nullptr ? std::max(particles->radius, particles->stick_radius) : 0);
}

}  // namespace

Surfaces::Surfaces(const Scenery& shown, EmbreeWorld& trees) : scenery(shown), world(trees) {
    bound_.reserve(scenery.instances.size());
    std::map<const Geometry*, Bounds> all_bounds;
    for (const Scenery::SceneInstance& object : scenery.instances) {
        const auto [bounds, is_new] = all_bounds.try_emplace(object.geometry.get());
        if (is_new) bounds->second = bounds_with_radii(*object.geometry);
        const Mat3 normals = glm::transpose(glm::inverse(Mat3(object.transform)));
        bound_.push_back({BoundMaterial(*object.instance, *object.geometry, scenery.files),
                          glm::mat3(normals / std::cbrt(std::abs(glm::determinant(normals)))),
                          static_cast<float>(std::cbrt(std::abs(glm::determinant(Mat3(object.to_local))))),
                          object.instance->is_ground ? 1.0F : 0.0F, bounds->second,
                          depth_cue_of(scenery, object, bounds->second),
                          static_cast<float>(std::cbrt(std::abs(glm::determinant(Mat3(object.transform)))))});
        const Material& material = object.instance->material;
        has_finishes_ = has_finishes_ || material.finish;
        bound_.back().is_veil =
            bound_.back().is_translucent() || (material.finish && material.finish->glass > 0);
        lets_light_through_ = lets_light_through_ || bound_.back().is_veil;
        are_all_veils_ghosts_ = are_all_veils_ghosts_ && (!bound_.back().is_veil || object.ghost != 0);
    }
}

void Surfaces::prepare_rays() const {
    if (!std::exchange(has_trees_, true)) world.update(scenery);
}

Rays Surfaces::camera_rays(const Floats& xs, const Floats& ys) const {
    const Floats right = (xs - scenery.centre.x) * scenery.pixel_size;
    const Floats up = (scenery.centre.y - ys) * scenery.pixel_size;
    const float behind = scenery.origin_offset();
    const auto near = static_cast<float>(scenery.depths.low + behind);
    const auto far = static_cast<float>(std::min<double>(scenery.depths.high + behind, far_away));
    if (scenery.is_orthographic) return {{right, up, behind}, Vec3f(0, 0, -1), near, far};
    return {Vec3f(0), {right, up, -1}, near, far};
}

inline SurfacePoint Surfaces::surface_point_of(const Rays& rays, const Hits& hits, int lane,
                                               const Vec3f& local_normal) const {
    const BoundInstance& bound = bound_[hits.instance_id[lane]];
    SurfacePoint point{hits.primitive[lane], hits.u[lane], hits.v[lane], local_normal};
    if (!bound.material.needs_footprint()) return point;
    const Vec3f direction = rays.direction.lane(lane);
    const Vec3f position = rays.origin.lane(lane) + direction * hits.distance[lane];
    // A slanting surface stretches the footprint along one axis only, so use the geometric mean.
    const float slant =
        std::abs(glm::dot(glm::normalize(bound.normal_transform * local_normal), glm::normalize(direction)));
    point.footprint = bound.scale * scenery.pixel_size * scenery.perspective_scale(-glm::length(position)) /
                      std::sqrt(std::max(slant, 0.01F));
    if (bound.material.is_programmed())
        point.position = transform_point(scenery.instances[hits.instance_id[lane]].to_local, position);
    point.position.y *= 1 - bound.is_ground;
    return point;
}

ShadingPacket Surfaces::shade_with_footprints(const BoundMaterial& material, const Rays& rays,
                                              const Hits& hits, const LaneMask& lanes,
                                              const Vectors& local_normals) const {
    const GatheredVectors lane_normals = gathered(local_normals);
    Packet<SurfacePoint> points;
    std::size_t count = 0;
    for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        points[count++] = surface_point_of(rays, hits, lane, lane_normals.get(lane));
    }
    Packet<ShadingPoint> found;
    for (std::size_t first = 0; first < count; first += BoundMaterial::batch_size)
        material.shade_batch(
            std::span(points).subspan(first, std::min(count - first, BoundMaterial::batch_size)),
            std::span(found).subspan(first));
    Packet<ShadingPoint> shading{};
    count = 0;
    for (unsigned rest = bits_of(lanes); rest != 0; rest &= rest - 1)
        shading[std::countr_zero(rest)] = found[count++];
    return ShadingPacket::of(shading);
}

SurfaceHits Surfaces::evaluate_hits(const Rays& rays, const Hits& hits) const {
    const Vectors local_normals = geometric_normals_of(hits);
    SurfaceHits points;
    hits.for_each_instance(
        [&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices& primitives) {
            const BoundInstance& bound = bound_[instance_id];
            const ShadingPacket shading =
                bound.material.needs_footprint()
                    ? shade_with_footprints(bound.material, rays, hits, lanes, local_normals)
                    : shade_packet(bound.material, primitives, hits, local_normals);
            points.geometric_normal =
                choose(lanes, bound.normal_transform * local_normals, points.geometric_normal);
            points.normal = choose(lanes, bound.normal_transform * shading.normal, points.normal);
            points.color = choose(lanes, shading.color, points.color);
            points.opacity = choose(lanes, shading.opacity, points.opacity);
            points.is_ground = choose(lanes, bound.is_ground, points.is_ground);
            points.is_veil = choose(lanes, bound.is_veil ? 1 : 0, points.is_veil);
            if (bound.material.geometry().is<ParticleSet>())
                points.particle_radius =
                    choose(lanes, sqrt(hits.normal.dot(hits.normal)) * bound.size, points.particle_radius);
            points.depth_cue = choose(lanes, bound.depth_cue, points.depth_cue);
            if (!has_finishes_ || !instance(instance_id).material.finish) return;
            const Finish& finish = *instance(instance_id).material.finish;
            points.is_plain = choose(lanes, 0, points.is_plain);
            points.metal = choose(lanes, shading.metal, points.metal);
            points.roughness = choose(lanes, shading.roughness, points.roughness);
            points.emission = choose(lanes, shading.emission * scenery.gain, points.emission);
            points.gloss = choose(lanes, static_cast<float>(finish.gloss), points.gloss);
            points.glass = choose(lanes, static_cast<float>(finish.glass), points.glass);
            points.ior = choose(lanes, static_cast<float>(finish.ior), points.ior);
        });

    // Both sides of a surface look alike.
    points.view_direction = rays.direction.unit() * Floats(-1);
    points.geometric_normal = points.geometric_normal.unit();
    points.geometric_normal =
        points.geometric_normal * choose(points.geometric_normal.dot(points.view_direction) < 0, -1, 1);
    points.normal = points.normal.unit();
    points.normal = points.normal * choose(points.normal.dot(points.geometric_normal) < 0, -1, 1);
    const Vectors position = rays.origin + rays.direction * to_lanes(hits.distance.data());
    points.surface_offset = surface_offset(position);
    points.position = position + points.geometric_normal * points.surface_offset;
    points.depth_cue *=
        smoothstep01((-1 - position.z) * (1 / (depth_cue_reach * static_cast<float>(scenery.half_height))));
    return points;
}

Vectors Surfaces::transmittance(Rays rays, bool glass_blocks) const {
    if (!lets_light_through_) return Vectors::all(choose(world.are_blocked(rays), 0, 1));
    Vectors passed = Vec3f(1);
    Hits hits;
    for (int layer = 0; layer < max_layers && any_of(rays.live()); ++layer) {
        world.find_next_hits(rays, hits);
        if (!hits.any()) break;
        const GatheredVectors lane_normals = gathered(geometric_normals_of(hits));
        GatheredVectors filters;
        for (int lane = 0; lane < packet_size; ++lane) {
            filters.set(lane, Vec3f(1));
            if (hits.instance_id[lane] == Hits::no_hit) continue;
            const BoundInstance& bound = bound_[hits.instance_id[lane]];
            const std::optional<Finish>& finish = instance(hits.instance_id[lane]).material.finish;
            const auto glass =
                static_cast<float>(finish && !glass_blocks ? finish->glass * (1 - finish->metal) : 0);
            const ShadingPoint shading =
                glass > 0 || bound.material.varies_in_opacity()
                    ? bound.material.shade(surface_point_of(rays, hits, lane, lane_normals.get(lane)))
                    : bound.material.base();
            Vec3f through(0);
            if (glass > 0) {
                // Light that grazes glass is bent away, which leaves the rim of its shadow dark.
                const float grazing =
                    1 - std::abs(glm::dot(glm::normalize(bound.normal_transform * shading.normal),
                                          glm::normalize(rays.direction.lane(lane))));
                through =
                    glm::sqrt(shading.color) * glass *
                    std::max(0.95F - 2.4F * static_cast<float>(finish->ior - 1) * grazing * grazing, 0.1F);
            }
            filters.set(lane, glm::mix(Vec3f(1), through, shading.opacity));
        }
        passed = passed * filters.lanes();
        pass_through(rays, hits, hits.are_found() && passed.largest() >= min_weight);
    }
    return passed;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
