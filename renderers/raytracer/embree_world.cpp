#include "renderers/raytracer/embree_world.hpp"

#include <embree3/rtcore.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "base/error.hpp"

namespace oscar {
namespace {

using SceneHandle = std::unique_ptr<RTCSceneTy, decltype([](RTCScene scene) { rtcReleaseScene(scene); })>;
using GeometryHandle = std::unique_ptr<RTCGeometryTy, decltype([](RTCGeometry shape) { rtcReleaseGeometry(shape); })>;
using DeviceHandle = std::unique_ptr<RTCDeviceTy, decltype([](RTCDevice device) { rtcReleaseDevice(device); })>;

/// A refitted tree gets slower as the mesh moves away from the shape that it was built for.
constexpr int refits_before_rebuild = 48;

struct Search {
    RTCIntersectContext context;  // first, since Embree hands back its address
    const Packet<Hit>* behind;
    Packet<Hit> best;
};

void keep_first_in_order(const RTCFilterFunctionNArguments* arguments) {
    auto& search = *reinterpret_cast<Search*>(arguments->context);
    const unsigned lanes = arguments->N;
    for (unsigned lane = 0; lane < lanes; ++lane) {
        if (arguments->valid[lane] == 0) continue;
        const unsigned ray = RTCRayN_id(arguments->ray, lanes, lane);
        const float distance = RTCRayN_tfar(arguments->ray, lanes, lane);
        const std::uint32_t thing = RTCHitN_instID(arguments->hit, lanes, lane, 0);
        const std::uint32_t primitive = RTCHitN_primID(arguments->hit, lanes, lane);
        const Hit& passed = (*search.behind)[ray];
        Hit& best = search.best[ray];
        // Within one thing the margin keeps the two triangles at an edge from both counting.
        const bool is_behind = passed.thing == Hit::nothing ||
                               (thing == passed.thing ? distance > passed.distance * 1.00001F
                                                      : std::tie(distance, thing) > std::tie(passed.distance, passed.thing));
        if (is_behind && (best.thing == Hit::nothing ||
                          std::tie(distance, thing, primitive) < std::tie(best.distance, best.thing, best.primitive))) {
            best.thing = thing;
            best.primitive = primitive;
            best.distance = distance;
        } else {
            arguments->valid[lane] = 0;
        }
    }
}

SceneHandle new_scene(RTCDevice device, RTCBuildQuality quality) {
    SceneHandle scene(rtcNewScene(device));
    // Robust, so that no ray slips between two triangles.
    rtcSetSceneFlags(scene.get(), quality == RTC_BUILD_QUALITY_LOW ? RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_DYNAMIC : RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene.get(), quality);
    return scene;
}

template <class T>
T* new_buffer(RTCGeometry shape, RTCBufferType type, RTCFormat format, std::size_t count) {
    void* buffer = rtcSetNewGeometryBuffer(shape, type, 0, format, sizeof(T), count);
    if (buffer == nullptr) throw Error("there is not enough memory to draw this geometry");
    return static_cast<T*>(buffer);
}

class Tree {
public:
    Tree(RTCDevice device, GeometryPtr geometry) : geometry_(std::move(geometry)), scene_(new_scene(device, RTC_BUILD_QUALITY_LOW)) {
        const std::vector<Vec3f>& points = *geometry_->points;
        shape_.reset(rtcNewGeometry(device, geometry_->triangles ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_SPHERE_POINT));
        if (const auto& triangles = geometry_->triangles) {
            rtcSetGeometryBuildQuality(shape_.get(), RTC_BUILD_QUALITY_REFIT);
            std::copy(triangles->begin(), triangles->end(), new_buffer<Triangle>(shape_.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, triangles->size()));
            std::copy(points.begin(), points.end(), new_buffer<Vec3f>(shape_.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, points.size()));
        } else {
            std::transform(points.begin(), points.end(), new_buffer<glm::vec4>(shape_.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT4, points.size()),
                           [&](const Vec3f& centre) { return glm::vec4(centre, geometry_->radius); });
        }
        rtcSetGeometryIntersectFilterFunction(shape_.get(), keep_first_in_order);
        rtcAttachGeometry(scene_.get(), shape_.get());
        commit();
    }

    /// False if the tree does not suit that geometry. Embree cannot refit spheres.
    bool refit(const GeometryPtr& geometry) {
        const std::vector<Vec3f>& points = *geometry->points;
        if (!geometry->triangles || refits_ >= refits_before_rebuild || points.size() != geometry_->points->size() ||
            !same_items(geometry->triangles, geometry_->triangles)) {
            return false;
        }
        ++refits_;
        geometry_ = geometry;
        std::copy(points.begin(), points.end(), static_cast<Vec3f*>(rtcGetGeometryBufferData(shape_.get(), RTC_BUFFER_TYPE_VERTEX, 0)));
        rtcUpdateGeometryBuffer(shape_.get(), RTC_BUFFER_TYPE_VERTEX, 0);
        commit();
        return true;
    }

    RTCScene scene() const { return scene_.get(); }

    Identity last_user = 0;

private:
    void commit() {
        rtcCommitGeometry(shape_.get());
        rtcCommitScene(scene_.get());
    }

    GeometryPtr geometry_;
    SceneHandle scene_;
    GeometryHandle shape_;
    int refits_ = 0;
};

struct alignas(32) Lanes {
    Packet<int> live;
};

Lanes load(const Packet<Ray>& rays, RTCRay8& packet) {
    Lanes lanes{};
    for (int i = 0; i < packet_size; ++i) {
        const Ray& ray = rays[i];
        lanes.live[i] = ray.is_live() ? -1 : 0;
        packet.org_x[i] = ray.origin.x;
        packet.org_y[i] = ray.origin.y;
        packet.org_z[i] = ray.origin.z;
        packet.dir_x[i] = ray.direction.x;
        packet.dir_y[i] = ray.direction.y;
        packet.dir_z[i] = ray.direction.z;
        packet.tnear[i] = ray.near;
        packet.tfar[i] = ray.far;
        packet.time[i] = 0;
        packet.mask[i] = ~0U;
        packet.id[i] = i;
        packet.flags[i] = 0;
    }
    return lanes;
}

void start_context(RTCIntersectContext& context, bool coherent) {
    rtcInitIntersectContext(&context);
    if (coherent) context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
}

}  // namespace

struct EmbreeWorld::State {
    DeviceHandle device{rtcNewDevice(nullptr)};
    std::map<const Geometry*, std::unique_ptr<Tree>> trees;
    SceneHandle world;
};

EmbreeWorld::EmbreeWorld() : state_(std::make_unique<State>()) {
    if (!state_->device) throw Error("Embree cannot start on this processor").hint("try --renderer vtk");
}

EmbreeWorld::~EmbreeWorld() = default;

void EmbreeWorld::update(const Scenery& scenery) {
    RTCDevice device = state_->device.get();
    state_->world.reset();
    auto old = std::exchange(state_->trees, {});
    for (const Scenery::Thing& thing : scenery.things) state_->trees.insert(old.extract(thing.geometry.get()));
    std::map<Identity, std::unique_ptr<Tree>> spare;
    for (auto& [geometry, tree] : old) spare[tree->last_user] = std::move(tree);

    state_->world = new_scene(device, RTC_BUILD_QUALITY_MEDIUM);
    for (std::size_t i = 0; i < scenery.things.size(); ++i) {
        const Scenery::Thing& thing = scenery.things[i];
        std::unique_ptr<Tree>& tree = state_->trees[thing.geometry.get()];
        if (!tree) {
            tree = std::move(spare[thing.identity]);
            if (tree && !tree->refit(thing.geometry)) tree.reset();
            if (!tree) tree = std::make_unique<Tree>(device, thing.geometry);
        }
        tree->last_user = thing.identity;

        const GeometryHandle instance(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE));
        const glm::mat4 transform(thing.transform);
        rtcSetGeometryInstancedScene(instance.get(), tree->scene());
        rtcSetGeometryTransform(instance.get(), 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transform);
        rtcCommitGeometry(instance.get());
        rtcAttachGeometryByID(state_->world.get(), instance.get(), i);
    }
    rtcCommitScene(state_->world.get());
    if (const RTCError failure = rtcGetDeviceError(device); failure != RTC_ERROR_NONE) {
        throw Error(failure == RTC_ERROR_OUT_OF_MEMORY ? "there is not enough memory to draw this shot"
                                                       : "Embree failed with error " + std::to_string(failure));
    }
}

void EmbreeWorld::find_next_hits(const Packet<Ray>& rays, Packet<Hit>& hits, bool coherent) const {
    RTCRayHit8 packet;
    const Lanes lanes = load(rays, packet.ray);
    std::fill_n(packet.hit.geomID, packet_size, RTC_INVALID_GEOMETRY_ID);
    Search search{.behind = &hits};
    start_context(search.context, coherent);
    rtcIntersect8(lanes.live.data(), state_->world.get(), &search.context, &packet);
    hits = search.best;
    for (int i = 0; i < packet_size; ++i) {
        if (hits[i].thing == Hit::nothing) continue;
        hits[i].u = packet.hit.u[i];
        hits[i].v = packet.hit.v[i];
        hits[i].normal = {packet.hit.Ng_x[i], packet.hit.Ng_y[i], packet.hit.Ng_z[i]};
    }
}

Packet<bool> EmbreeWorld::are_blocked(const Packet<Ray>& rays, bool coherent) const {
    RTCRay8 packet;
    const Lanes lanes = load(rays, packet);
    RTCIntersectContext context;
    start_context(context, coherent);
    rtcOccluded8(lanes.live.data(), state_->world.get(), &context, &packet);
    Packet<bool> blocked{};
    for (int i = 0; i < packet_size; ++i) blocked[i] = rays[i].is_live() && packet.tfar[i] < 0;
    return blocked;
}

}  // namespace oscar
