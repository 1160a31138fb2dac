#include "renderers/raytracer/embree_callbacks.hpp"

#include <tuple>

namespace oscar {
namespace {

/// Where the rays of one callback cross a sphere.
struct Crossings {
    Packet<float> entry;  ///< NaN for a ray that misses.
    Packet<float> exit;
};

/// False if all miss. It measures from the point nearest the centre, which stays accurate for a small sphere
/// far away. One routine serves any number of rays, so that all round alike.
[[gnu::always_inline]] inline bool cross(RTCRayN* rays, unsigned count, const void* user_data, unsigned index,
                                         Crossings& found) {
    const auto row = [&](const float& first) {
        if (count == packet_size) return to_lanes(&first);
        Packet<float> some{};
        std::copy_n(&first, count, some.begin());
        return to_lanes(some.data());
    };
    const auto& spheres = *static_cast<const Geometry*>(user_data);
    const Vectors direction(row(RTCRayN_dir_x(rays, count, 0)), row(RTCRayN_dir_y(rays, count, 0)),
                            row(RTCRayN_dir_z(rays, count, 0)));
    const Vectors to_centre = Vectors((*spheres.points)[index]) - Vectors(row(RTCRayN_org_x(rays, count, 0)),
                                                                          row(RTCRayN_org_y(rays, count, 0)),
                                                                          row(RTCRayN_org_z(rays, count, 0)));
    const Floats per_square = 1 / direction.dot(direction);
    const Floats nearest = to_centre.dot(direction) * per_square;
    const Vectors miss = to_centre - direction * nearest;
    const Floats inside = spheres.radius * spheres.radius - miss.dot(miss);
    if (none_of(inside >= 0)) return false;
    const Floats half = sqrt(inside * per_square);
    found = {from_lanes(nearest - half), from_lanes(nearest + half)};
    return true;
}

}  // namespace

bool Search::offer(unsigned ray, float distance, std::uint32_t thing, std::uint32_t primitive) {
    if (const std::uint32_t passed = behind->thing[ray]; passed != Hits::nothing) {
        // Within one thing the margin keeps the two triangles at an edge from both counting.
        const bool is_behind = thing == passed
                                   ? distance > behind->distance[ray] * 1.00001F
                                   : std::tie(distance, thing) > std::tie(behind->distance[ray], passed);
        if (!is_behind) return false;
    }
    auto held = std::tie(best.distance[ray], best.thing[ray], best.primitive[ray]);
    if (best.thing[ray] != Hits::nothing && !(std::tie(distance, thing, primitive) < held)) return false;
    held = std::tie(distance, thing, primitive);
    return true;
}

void filter_triangle_hits(const RTCFilterFunctionNArguments* arguments) {
    auto& search = *reinterpret_cast<Search*>(arguments->context);
    const unsigned count = arguments->N;
    for (unsigned lane = 0; lane < count; ++lane) {
        if (arguments->valid[lane] != 0 &&
            !search.offer(RTCRayN_id(arguments->ray, count, lane), RTCRayN_tfar(arguments->ray, count, lane),
                          RTCHitN_instID(arguments->hit, count, lane, 0),
                          RTCHitN_primID(arguments->hit, count, lane))) {
            arguments->valid[lane] = 0;
        }
    }
}

void bound_sphere(const RTCBoundsFunctionArguments* arguments) {
    const auto& spheres = *static_cast<const Geometry*>(arguments->geometryUserPtr);
    const Vec3f& centre = (*spheres.points)[arguments->primID];
    const float reach = spheres.radius * 1.001F;  // so that rounding never puts a hit outside its box
    *arguments->bounds_o = {centre.x - reach, centre.y - reach, centre.z - reach, 0,
                            centre.x + reach, centre.y + reach, centre.z + reach, 0};
}

void intersect_sphere(const RTCIntersectFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    RTCRayN* rays = RTCRayHitN_RayN(arguments->rayhit, count);
    Crossings crossings;
    if (!cross(rays, count, arguments->geometryUserPtr, arguments->primID, crossings)) return;
    auto& search = *reinterpret_cast<Search*>(arguments->context);
    RTCHitN* hits = RTCRayHitN_HitN(arguments->rayhit, count);
    const Vec3f& centre =
        (*static_cast<const Geometry*>(arguments->geometryUserPtr)->points)[arguments->primID];
    for (unsigned lane = 0; lane < count; ++lane) {
        float& far = RTCRayN_tfar(rays, count, lane);
        if (arguments->valid[lane] == 0 || !(crossings.entry[lane] <= far)) continue;
        for (const float distance : {crossings.entry[lane], crossings.exit[lane]}) {
            if (distance < RTCRayN_tnear(rays, count, lane) || distance > far ||
                !search.offer(RTCRayN_id(rays, count, lane), distance, search.context.instID[0],
                              arguments->primID)) {
                continue;
            }
            far = distance;
            RTCHitN_Ng_x(hits, count, lane) =
                RTCRayN_org_x(rays, count, lane) - centre.x + RTCRayN_dir_x(rays, count, lane) * distance;
            RTCHitN_Ng_y(hits, count, lane) =
                RTCRayN_org_y(rays, count, lane) - centre.y + RTCRayN_dir_y(rays, count, lane) * distance;
            RTCHitN_Ng_z(hits, count, lane) =
                RTCRayN_org_z(rays, count, lane) - centre.z + RTCRayN_dir_z(rays, count, lane) * distance;
            break;
        }
    }
}

void block_by_sphere(const RTCOccludedFunctionNArguments* arguments) {
    const unsigned count = arguments->N;
    Crossings crossings;
    if (!cross(arguments->ray, count, arguments->geometryUserPtr, arguments->primID, crossings)) return;
    for (unsigned lane = 0; lane < count; ++lane) {
        float& far = RTCRayN_tfar(arguments->ray, count, lane);
        const auto is_on_ray = [&](float distance) {
            return distance >= RTCRayN_tnear(arguments->ray, count, lane) && distance <= far;
        };
        if (arguments->valid[lane] != 0 &&
            (is_on_ray(crossings.entry[lane]) || is_on_ray(crossings.exit[lane]))) {
            far = -std::numeric_limits<float>::infinity();
        }
    }
}

}  // namespace oscar
