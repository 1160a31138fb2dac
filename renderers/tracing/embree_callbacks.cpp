#include "renderers/tracing/embree_callbacks.hpp"

#include <tuple>

#include "geometry/chemistry/point_clusters.hpp"
#include "renderers/tracing/ray_intersections.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// A bit for each of Embree's lanes that holds a ray.
HWY_INLINE unsigned valid_lanes(const int* valid, unsigned count) {
    if (count == packet_size) return bits_of(Ints::load(valid) != 0);
    unsigned bits = 0;
    for (unsigned lane = 0; lane < count; ++lane) bits |= (valid[lane] != 0 ? 1U : 0U) << lane;
    return bits;
}

/// The rays that Embree gives a callback: a packet, a part of one, or a single ray.
HWY_INLINE Rays rays_of(RTCRayN* rays, unsigned count) {
    const auto row = [&](const float& first) {
        if (count == 1) return Floats(first);
        if (count == packet_size) return to_lanes(&first);
        Packet<float> some{};
        std::copy_n(&first, count, some.begin());
        return to_lanes(some.data());
    };
    return {{row(RTCRayN_org_x(rays, count, 0)), row(RTCRayN_org_y(rays, count, 0)),
             row(RTCRayN_org_z(rays, count, 0))},
            {row(RTCRayN_dir_x(rays, count, 0)), row(RTCRayN_dir_y(rays, count, 0)),
             row(RTCRayN_dir_z(rays, count, 0))},
            row(RTCRayN_tnear(rays, count, 0)),
            row(RTCRayN_tfar(rays, count, 0))};
}

/// One routine serves every packet size, so that rounding is the same.
HWY_INLINE Intersections intersect_particle(const Rays& rays, const ParticleSet& spheres, unsigned index) {
    return index >= spheres.points.size()
               ? stick_intersections(rays.origin, rays.direction, Stick(spheres, index), spheres.stick_radius)
               : sphere_intersections(rays.origin, rays.direction, spheres.points[index],
                                      spheres.radius_at(index));
}

HWY_INLINE unsigned lanes_within(const Rays& rays, const Floats& distance) {
    return bits_of(distance >= rays.near && distance <= rays.far);
}

/// Calls a callback for single particles with each one of a cluster.
template <class Arguments>
void for_each_in_cluster(const Arguments* of_cluster, const auto& callback) {
    const auto& clusters = *static_cast<const ParticleClusters*>(of_cluster->geometryUserPtr);
    const std::span<const std::uint32_t> primitives = clusters.primitives[of_cluster->primID];
    const SharedArray<Vec3f>& points = clusters.particles.points;
    for (const std::uint32_t primitive : primitives) {
        if (primitive < points.size()) __builtin_prefetch(&points[primitive]);
    }
    Arguments arguments = *of_cluster;
    arguments.geometryUserPtr = const_cast<ParticleSet*>(&clusters.particles);
    for (const std::uint32_t primitive : primitives) {
        arguments.primID = primitive;
        callback(&arguments);
    }
}

}  // namespace

bool HitQuery::accept_hit(unsigned ray, float distance, std::uint32_t instance_id, std::uint32_t primitive) {
    if (direct_instance != Hits::no_hit) instance_id = direct_instance;
    if (const std::uint32_t passed = previous->instance_id[ray]; passed != Hits::no_hit) {
        // Within one instance, the margin keeps the two triangles at an edge from both counting.
        const bool is_behind = instance_id == passed ? distance > previous->distance[ray] * 1.00001F
                                                     : std::tie(distance, instance_id) >
                                                           std::tie(previous->distance[ray], passed);
        if (!is_behind) return false;
        for (const auto& [ghost, lanes] : previous->passed_ghosts) {
            if (ghost == ghosts[instance_id] && (lanes >> ray & 1U) != 0) return false;
        }
    }
    auto held = std::tie(best.distance[ray], best.instance_id[ray], best.primitive[ray]);
    if (best.instance_id[ray] != Hits::no_hit && !(std::tie(distance, instance_id, primitive) < held))
        return false;
    held = std::tie(distance, instance_id, primitive);
    return true;
}

void filter_triangle_hits(const RTCFilterFunctionNArguments* arguments) {
    auto& query = *reinterpret_cast<HitQuery*>(arguments->context);
    const unsigned count = arguments->N;
    RTCHitN* hits = arguments->hit;
    for (unsigned rest = valid_lanes(arguments->valid, count); rest != 0; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        const unsigned ray = RTCRayN_id(arguments->ray, count, lane);
        if (!query.accept_hit(ray, RTCRayN_tfar(arguments->ray, count, lane),
                              RTCHitN_instID(hits, count, lane, 0), RTCHitN_primID(hits, count, lane))) {
            arguments->valid[lane] = 0;
            continue;
        }
        query.best.u[ray] = RTCHitN_u(hits, count, lane);
        query.best.v[ray] = RTCHitN_v(hits, count, lane);
        query.normals.set(static_cast<int>(ray),
                          {RTCHitN_Ng_x(hits, count, lane), RTCHitN_Ng_y(hits, count, lane),
                           RTCHitN_Ng_z(hits, count, lane)});
    }
}

void bound_sphere(const RTCBoundsFunctionArguments* arguments) {
    const auto& spheres = *static_cast<const ParticleSet*>(arguments->geometryUserPtr);
    const unsigned index = arguments->primID;
    const bool is_stick = index >= spheres.points.size();
    const auto [from, to] = is_stick ? (*spheres.bonds)[index - spheres.points.size()] : Bond{index, index};
    // A little more, so that rounding never puts a hit outside its box.
    const float reach = (is_stick ? spheres.stick_radius : spheres.radius_at(index)) * 1.001F;
    const Vec3f low = glm::min(spheres.points[from], spheres.points[to]) - reach;
    const Vec3f high = glm::max(spheres.points[from], spheres.points[to]) + reach;
    *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
}

void intersect_sphere(const RTCIntersectFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    const unsigned primitive = arguments->primID;
    const auto& spheres = *static_cast<const ParticleSet*>(arguments->geometryUserPtr);
    RTCRayN* given = RTCRayHitN_RayN(arguments->rayhit, count);
    const Rays rays = rays_of(given, count);
    const Intersections met = intersect_particle(rays, spheres, primitive);
    auto& query = *reinterpret_cast<HitQuery*>(arguments->context);
    unsigned open = valid_lanes(arguments->valid, count) & bits_of(met.may_hit);
    for (const Floats* distances : {&met.entry, &met.exit}) {
        for (unsigned rest = open & lanes_within(rays, *distances); rest != 0; rest &= rest - 1) {
            const int lane = std::countr_zero(rest);
            const unsigned ray = RTCRayN_id(given, count, lane);
            const float distance = (*distances)[lane];
            if (!query.accept_hit(ray, distance, query.context.instID[0], primitive)) continue;
            open &= ~(1U << lane);
            RTCRayN_tfar(given, count, lane) = distance;
            const auto stick =
                primitive >= spheres.points.size() ? std::optional(Stick(spheres, primitive)) : std::nullopt;
            const Vec3f outwards = rays.origin.lane(lane) -
                                   (stick ? stick->middle : spheres.points[primitive]) +
                                   rays.direction.lane(lane) * distance;
            const float height = stick ? glm::dot(outwards, stick->axis) : 0;
            query.best.u[ray] = height > 0 ? 1 : 0;
            query.best.v[ray] = 0;
            query.normals.set(static_cast<int>(ray), stick ? outwards - stick->axis * height : outwards);
        }
    }
}

void occlude_sphere(const RTCOccludedFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    const Rays rays = rays_of(arguments->ray, count);
    const Intersections met = intersect_particle(
        rays, *static_cast<const ParticleSet*>(arguments->geometryUserPtr), arguments->primID);
    const unsigned blocked = lanes_within(rays, met.entry) | lanes_within(rays, met.exit);
    for (unsigned rest = blocked & valid_lanes(arguments->valid, count); rest != 0; rest &= rest - 1)
        RTCRayN_tfar(arguments->ray, count, std::countr_zero(rest)) = -std::numeric_limits<float>::infinity();
}

ParticleClusters::ParticleClusters(const ParticleSet& all) : particles(all) {
    constexpr std::size_t cluster_size = 6;
    const std::size_t spheres = all.points.size();
    Buffer<Vec3f> middles(all.stick_count() > 0 ? spheres + all.stick_count() : 0);
    for_each_item(middles.size(),
                  [&](std::size_t i) { middles[i] = i < spheres ? all.points[i] : Stick(all, i).middle; });
    primitives = geometry::clusters_of(middles.empty() ? std::span(all.points) : middles, cluster_size);
}

void bound_cluster(const RTCBoundsFunctionArguments* arguments) {
    Vec3f low(INFINITY);
    Vec3f high(-INFINITY);
    for_each_in_cluster(arguments, [&](const RTCBoundsFunctionArguments* one) {
        bound_sphere(one);
        const RTCBounds& box = *one->bounds_o;
        low = glm::min(low, {box.lower_x, box.lower_y, box.lower_z});
        high = glm::max(high, {box.upper_x, box.upper_y, box.upper_z});
    });
    *arguments->bounds_o = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
}

void intersect_cluster(const RTCIntersectFunctionNArguments* arguments) {
    for_each_in_cluster(arguments, intersect_sphere);
}

void occlude_cluster(const RTCOccludedFunctionNArguments* arguments) {
    for_each_in_cluster(arguments, occlude_sphere);
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
