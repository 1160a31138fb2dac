#include "renderers/tracing/embree_callbacks.hpp"

#include <tuple>

#include "geometry/chemistry/point_clusters.hpp"
#include "renderers/tracing/ray_intersections.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

struct LaneIntersections {
    Packet<float> entry;
    Packet<float> exit;
};

/// Returns false if all rays miss. One routine serves every packet size, so that rounding is the same.
HWY_INLINE bool intersect_particle(RTCRayN* rays, unsigned count, const void* user_data, unsigned index,
                                   LaneIntersections& found) {
    const auto row = [&](const float& first) {
        if (count == packet_size) return to_lanes(&first);
        Packet<float> some{};
        std::copy_n(&first, count, some.begin());
        return to_lanes(some.data());
    };
    const auto& spheres = *static_cast<const ParticleSet*>(user_data);
    const Vectors direction(row(RTCRayN_dir_x(rays, count, 0)), row(RTCRayN_dir_y(rays, count, 0)),
                            row(RTCRayN_dir_z(rays, count, 0)));
    const Vectors origin(row(RTCRayN_org_x(rays, count, 0)), row(RTCRayN_org_y(rays, count, 0)),
                         row(RTCRayN_org_z(rays, count, 0)));
    const Intersections intersections =
        index >= spheres.points.size()
            ? stick_intersections(origin, direction, Stick(spheres, index), spheres.stick_radius)
            : sphere_intersections(origin, direction, spheres.points[index], spheres.radius_at(index));
    found = {from_lanes(intersections.entry), from_lanes(intersections.exit)};
    return any_of(intersections.may_hit);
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
    for (unsigned lane = 0; lane < count; ++lane) {
        if (arguments->valid[lane] != 0 && !query.accept_hit(RTCRayN_id(arguments->ray, count, lane),
                                                             RTCRayN_tfar(arguments->ray, count, lane),
                                                             RTCHitN_instID(arguments->hit, count, lane, 0),
                                                             RTCHitN_primID(arguments->hit, count, lane))) {
            arguments->valid[lane] = 0;
        }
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
    RTCRayN* rays = RTCRayHitN_RayN(arguments->rayhit, count);
    LaneIntersections intersections;
    if (!intersect_particle(rays, count, arguments->geometryUserPtr, arguments->primID, intersections))
        return;
    auto& query = *reinterpret_cast<HitQuery*>(arguments->context);
    RTCHitN* hits = RTCRayHitN_HitN(arguments->rayhit, count);
    const auto& spheres = *static_cast<const ParticleSet*>(arguments->geometryUserPtr);
    const auto stick = arguments->primID >= spheres.points.size()
                           ? std::optional(Stick(spheres, arguments->primID))
                           : std::nullopt;
    const Vec3f& centre = stick ? stick->middle : spheres.points[arguments->primID];
    for (unsigned lane = 0; lane < count; ++lane) {
        float& far = RTCRayN_tfar(rays, count, lane);
        if (arguments->valid[lane] == 0 || !(intersections.entry[lane] <= far)) continue;
        for (const float distance : {intersections.entry[lane], intersections.exit[lane]}) {
            if (!(distance >= RTCRayN_tnear(rays, count, lane) && distance <= far) ||
                !query.accept_hit(RTCRayN_id(rays, count, lane), distance, query.context.instID[0],
                                  arguments->primID)) {
                continue;
            }
            far = distance;
            const Vec3f origin(RTCRayN_org_x(rays, count, lane), RTCRayN_org_y(rays, count, lane),
                               RTCRayN_org_z(rays, count, lane));
            const Vec3f direction(RTCRayN_dir_x(rays, count, lane), RTCRayN_dir_y(rays, count, lane),
                                  RTCRayN_dir_z(rays, count, lane));
            Vec3f normal = origin - centre + direction * distance;
            const float height = stick ? glm::dot(normal, stick->axis) : 0;
            if (stick) normal -= stick->axis * height;
            RTCHitN_u(hits, count, lane) = height > 0 ? 1 : 0;
            RTCHitN_Ng_x(hits, count, lane) = normal.x;
            RTCHitN_Ng_y(hits, count, lane) = normal.y;
            RTCHitN_Ng_z(hits, count, lane) = normal.z;
            break;
        }
    }
}

void occlude_sphere(const RTCOccludedFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    LaneIntersections intersections;
    if (!intersect_particle(arguments->ray, count, arguments->geometryUserPtr, arguments->primID,
                            intersections))
        return;
    for (unsigned lane = 0; lane < count; ++lane) {
        float& far = RTCRayN_tfar(arguments->ray, count, lane);
        const auto is_on_ray = [&](float distance) {
            return distance >= RTCRayN_tnear(arguments->ray, count, lane) && distance <= far;
        };
        if (arguments->valid[lane] != 0 &&
            (is_on_ray(intersections.entry[lane]) || is_on_ray(intersections.exit[lane]))) {
            far = -std::numeric_limits<float>::infinity();
        }
    }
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
