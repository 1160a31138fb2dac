#include "renderers/tracing/embree_queries.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

struct alignas(64) ValidMask {
    Packet<int> live;
};

ValidMask load(const Rays& rays, RayPacket& packet) {
    rays.origin.x.store(packet.org_x);
    rays.origin.y.store(packet.org_y);
    rays.origin.z.store(packet.org_z);
    rays.direction.x.store(packet.dir_x);
    rays.direction.y.store(packet.dir_y);
    rays.direction.z.store(packet.dir_z);
    rays.near.store(packet.tnear);
    choose(rays.live(), rays.far, -1).store(packet.tfar);
    for (int i = 0; i < packet_size; ++i) {
        packet.time[i] = 0;
        packet.mask[i] = ~0U;
        packet.id[i] = i;
        packet.flags[i] = 0;
    }
    ValidMask lanes;
    choose(rays.live(), Ints(-1), 0).store(lanes.live.data());
    return lanes;
}

}  // namespace

void find_hits_in(RTCScene tree, const Rays& rays, HitQuery& query) {
    RayHitPacket packet;
    const ValidMask lanes = load(rays, packet.ray);
    std::fill_n(packet.hit.geomID, packet_size, RTC_INVALID_GEOMETRY_ID);
    intersect(lanes.live.data(), tree, packet, query.context);
}

LaneMask are_blocked_in(RTCScene tree, const Rays& rays) {
    RayPacket packet;
    const ValidMask lanes = load(rays, packet);
    occlude(lanes.live.data(), tree, packet);
    // Embree marks a blocked ray with minus infinity.
    return to_lanes(packet.tfar) < -1;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
