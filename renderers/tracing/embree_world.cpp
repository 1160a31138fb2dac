#include "renderers/tracing/embree_world.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/error.hpp"
#include "renderers/tracing/embree_callbacks.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

using SceneHandle = std::unique_ptr<RTCSceneTy, decltype([](RTCScene scene) { rtcReleaseScene(scene); })>;
using GeometryHandle =
    std::unique_ptr<RTCGeometryTy, decltype([](RTCGeometry shape) { rtcReleaseGeometry(shape); })>;
using DeviceHandle =
    std::unique_ptr<RTCDeviceTy, decltype([](RTCDevice device) { rtcReleaseDevice(device); })>;

void build_tree(RTCScene scene) {
#ifdef __SANITIZE_THREAD__
    // On this thread alone, since the sanitizer would not see Embree wait for the others.
    tbb::task_arena(1).execute([&] { rtcCommitScene(scene); });
#else
    rtcCommitScene(scene);
#endif
}

/// A refitted tree gets slower as the mesh moves away from the shape that it was built for.
constexpr int refits_before_rebuild = 48;

SceneHandle new_scene(RTCDevice device, RTCBuildQuality quality) {
    SceneHandle scene(rtcNewScene(device));
    // Robust, so that no ray slips between two triangles.
    rtcSetSceneFlags(scene.get(), quality == RTC_BUILD_QUALITY_LOW
                                      ? RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_DYNAMIC
                                      : RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene.get(), quality);
    return scene;
}

template <class T>
T* new_buffer(RTCGeometry shape, RTCBufferType type, RTCFormat format, std::size_t count) {
    void* buffer = rtcSetNewGeometryBuffer(shape, type, 0, format, sizeof(T), count);
    if (buffer == nullptr) throw Error("there is not enough memory to draw this geometry");
    return static_cast<T*>(buffer);
}

class GeometryBvh {
public:
    /// A transient BVH is built by the quick method, and cannot be refitted.
    GeometryBvh(RTCDevice device, GeometryPtr geometry, bool is_transient)
        : geometry_(std::move(geometry)), scene_(new_scene(device, RTC_BUILD_QUALITY_LOW)) {
        const SharedArray<Vec3f>& points = geometry_->common().points;
        shape_.reset(rtcNewGeometry(
            device, geometry_->is<TriangleMesh>() ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_USER));
        if (const auto* mesh = geometry_->get_if<TriangleMesh>()) {
            const SharedArray<Triangle>& triangles = mesh->triangles;
            rtcSetGeometryBuildQuality(shape_.get(),
                                       is_transient ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_REFIT);
            refits_ = is_transient ? refits_before_rebuild : 0;
            std::copy(triangles.begin(), triangles.end(),
                      new_buffer<Triangle>(shape_.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                           triangles.size()));
            std::copy(
                points.begin(), points.end(),
                new_buffer<Vec3f>(shape_.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, points.size()));
            rtcSetGeometryIntersectFilterFunction(shape_.get(), filter_triangle_hits);
        } else {
            describe_particles(geometry_->as<ParticleSet>());
        }
        rtcAttachGeometry(scene_.get(), shape_.get());
        commit();
    }

    /// Returns false if the BVH cannot be refitted to that geometry. Particles wander, so their BVH is always
    /// rebuilt, by the quick method.
    bool refit(const GeometryPtr& geometry) {
        const SharedArray<Vec3f>& points = geometry->common().points;
        if (!geometry->is<TriangleMesh>() || refits_ >= refits_before_rebuild ||
            !have_same_topology(*geometry, *geometry_)) {
            return false;
        }
        ++refits_;
        geometry_ = geometry;
        std::copy(points.begin(), points.end(),
                  static_cast<Vec3f*>(rtcGetGeometryBufferData(shape_.get(), RTC_BUFFER_TYPE_VERTEX, 0)));
        rtcUpdateGeometryBuffer(shape_.get(), RTC_BUFFER_TYPE_VERTEX, 0);
        commit();
        return true;
    }

    RTCScene scene() const { return scene_.get(); }
    const Bounds& bounds() const { return bounds_; }
    const Geometry& geometry() const { return *geometry_; }

    Identity last_user = 0;

private:
    void describe_particles(const ParticleSet& particles) {
        constexpr std::size_t max_leaves = 1 << 22;
        const std::size_t count = particles.points.size() + particles.stick_count();
        if (count > max_leaves) clusters_.emplace(particles);
        rtcSetGeometryBuildQuality(shape_.get(), RTC_BUILD_QUALITY_LOW);
        rtcSetGeometryUserPrimitiveCount(shape_.get(), clusters_ ? clusters_->primitives.size() : count);
        rtcSetGeometryUserData(
            shape_.get(), clusters_ ? static_cast<void*>(&*clusters_) : const_cast<ParticleSet*>(&particles));
        rtcSetGeometryBoundsFunction(shape_.get(), clusters_ ? bound_cluster : bound_sphere, nullptr);
        rtcSetGeometryIntersectFunction(shape_.get(), clusters_ ? intersect_cluster : intersect_sphere);
        rtcSetGeometryOccludedFunction(shape_.get(), clusters_ ? occlude_cluster : occlude_sphere);
    }

    void commit() {
        rtcCommitGeometry(shape_.get());
        build_tree(scene_.get());
        RTCBounds box;
        rtcGetSceneBounds(scene_.get(), &box);
        bounds_ = {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}};
    }

    GeometryPtr geometry_;
    std::optional<ParticleClusters> clusters_;
    SceneHandle scene_;
    GeometryHandle shape_;
    Bounds bounds_;
    int refits_ = 0;
};

struct alignas(64) ValidMask {
    Packet<int> live;
};

/// Embree aborts on a ray with a larger component, or with a NaN.
constexpr float max_ray_component = 1e18F;

/// Rays with a coordinate beyond `limit` are not traced.
ValidMask load(const Rays& rays, float limit, RayPacket& packet) {
    LaneMask is_valid = rays.live() && rays.near >= 0;
    for (int axis = 0; axis < 3; ++axis)
        is_valid = is_valid && abs(rays.origin[axis]) < limit && abs(rays.direction[axis]) < limit;
    rays.origin.x.store(packet.org_x);
    rays.origin.y.store(packet.org_y);
    rays.origin.z.store(packet.org_z);
    rays.direction.x.store(packet.dir_x);
    rays.direction.y.store(packet.dir_y);
    rays.direction.z.store(packet.dir_z);
    rays.near.store(packet.tnear);
    choose(is_valid, rays.far, -1).store(packet.tfar);
    ValidMask lanes;
    choose(is_valid, Ints(-1), 0).store(lanes.live.data());
    for (int i = 0; i < packet_size; ++i) {
        packet.time[i] = 0;
        packet.mask[i] = ~0U;
        packet.id[i] = i;
        packet.flags[i] = 0;
    }
    return lanes;
}

LaneMask are_blocked_in(RTCScene scene, const Rays& rays, float limit, bool coherent) {
    RayPacket packet;
    const ValidMask lanes = load(rays, limit, packet);
    occlude(lanes.live.data(), scene, packet, coherent);
    // Embree marks a blocked ray with minus infinity.
    return to_lanes(packet.tfar) < -1;
}

/// A ray with no hit starts anew, and one with a hit goes on through it.
void note_passed_ghosts(Hits& hits, std::span<const std::uint32_t> ghosts) {
    for (auto& [ghost, lanes] : hits.passed_ghosts) lanes &= bits_of(hits.are_found());
    std::erase_if(hits.passed_ghosts, [](const auto& passed) { return passed.second == 0; });
    hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
        if (ghosts[instance_id] != 0) hits.passed_ghosts.emplace_back(ghosts[instance_id], bits_of(lanes));
    });
}

/// An instance that shadow rays test directly. Embree would bound it with a box along the camera's axes,
/// which all rays above a slanting floor would enter.
struct DirectOccluder {
    /// With more instances, the top-level BVH is quicker.
    static constexpr std::size_t max_count = 24;

    LaneMask blocks(const Rays& rays, bool coherent) const {
        Rays own{to_local * rays.origin + shift, to_local * rays.direction, rays.near, rays.far};
        Floats entry = rays.near;
        Floats exit = rays.far;
        for (int axis = 0; axis < 3; ++axis) {
            const Floats inverse_direction =
                1 / choose(abs(own.direction[axis]) > 1e-18F, own.direction[axis], 1e-18F);
            const Floats at_low = (low[axis] - own.origin[axis]) * inverse_direction;
            const Floats at_high = (high[axis] - own.origin[axis]) * inverse_direction;
            entry = max(entry, min(at_low, at_high));
            exit = min(exit, max(at_low, at_high));
        }
        const LaneMask enter = entry <= exit * 1.00001F;
        own.far = choose(enter, rays.far, -1);
        return any_of(enter) ? are_blocked_in(scene, own, max_ray_component, coherent) : enter;
    }

    RTCScene scene;
    glm::mat3 to_local;
    Vec3f shift;
    Vec3f low;
    Vec3f high;
};

}  // namespace

struct EmbreeWorld::State {
    RTCScene ready() const {
        if (!world) throw std::logic_error("a ray was traced with no trees");
        return world.get();
    }

    DeviceHandle device;
    std::map<const Geometry*, std::unique_ptr<GeometryBvh>> trees;
    SceneHandle world;
    std::vector<DirectOccluder> occluders;  ///< One for every instance, or empty.
    std::vector<std::uint32_t> ghosts;      ///< One for every instance, or empty.
    float ray_limit = 0;                    ///< Rays within this limit are valid in every instance's space.
    bool is_coarse = true;  ///< No geometry is dense, so packets stay coherent down to the leaves.
};

EmbreeWorld::EmbreeWorld() : state_(std::make_unique<State>()) {}

EmbreeWorld::~EmbreeWorld() = default;

void EmbreeWorld::update(const Scenery& scenery) {
    if (!state_->device) state_->device.reset(rtcNewDevice(nullptr));
    RTCDevice device = state_->device.get();
    if (device == nullptr) throw Error("Embree cannot start on this processor").hint("try --renderer vtk");
    release_scene();
    auto old = std::exchange(state_->trees, {});
    for (const Scenery::SceneInstance& object : scenery.instances)
        state_->trees.insert(old.extract(object.geometry.get()));
    std::map<Identity, std::unique_ptr<GeometryBvh>> spare;
    for (auto& [geometry, tree] : old) spare[tree->last_user] = std::move(tree);

    state_->is_coarse = std::all_of(scenery.instances.begin(), scenery.instances.end(),
                                    [](const Scenery::SceneInstance& object) {
                                        constexpr std::size_t many_points = 20'000;
                                        return object.geometry->common().points.size() < many_points;
                                    });
    state_->world = new_scene(device, RTC_BUILD_QUALITY_MEDIUM);
    double max_scale = 1;
    for (std::size_t i = 0; i < scenery.instances.size(); ++i) {
        const Scenery::SceneInstance& object = scenery.instances[i];
        std::unique_ptr<GeometryBvh>& tree = state_->trees[object.geometry.get()];
        if (!tree) {
            tree = std::move(spare[object.identity]);
            const bool is_transient =
                tree && tree->geometry().common().points.size() != object.geometry->common().points.size();
            if (tree && !tree->refit(object.geometry)) tree.reset();
            if (!tree) tree = std::make_unique<GeometryBvh>(device, object.geometry, is_transient);
        }
        tree->last_user = object.identity;
        if (object.ghost != 0) {
            state_->ghosts.resize(scenery.instances.size());
            state_->ghosts[i] = object.ghost;
        }
        const Mat4 to_local = glm::inverse(object.transform);
        max_scale = std::max(max_scale,
                             glm::length(to_local[0]) + glm::length(to_local[1]) + glm::length(to_local[2]));
        if (scenery.instances.size() <= DirectOccluder::max_count) {
            state_->occluders.push_back(
                {tree->scene(), Mat3(to_local), to_local[3], tree->bounds().low, tree->bounds().high});
        }

        const GeometryHandle instance(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE));
        const glm::mat4 transform(object.transform);
        rtcSetGeometryInstancedScene(instance.get(), tree->scene());
        rtcSetGeometryTransform(instance.get(), 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transform);
        rtcCommitGeometry(instance.get());
        rtcAttachGeometryByID(state_->world.get(), instance.get(), i);
    }
    state_->ray_limit = static_cast<float>(max_ray_component / max_scale);
    build_tree(state_->world.get());
    if (const RTCError failure = rtcGetDeviceError(device); failure != RTC_ERROR_NONE) {
        throw Error(failure == RTC_ERROR_OUT_OF_MEMORY
                        ? "there is not enough memory to draw this shot"
                        : "Embree failed with error " + std::to_string(failure));
    }
}

void EmbreeWorld::release_scene() {
    state_->occluders.clear();
    state_->ghosts.clear();
    state_->world.reset();
}

void EmbreeWorld::find_next_hits(const Rays& rays, Hits& hits, bool coherent) const {
    RayHitPacket packet;
    const ValidMask lanes = load(rays, state_->ray_limit, packet.ray);
    packet.hit = {};
    std::fill_n(packet.hit.geomID, packet_size, RTC_INVALID_GEOMETRY_ID);
    HitQuery query;
    query.previous = &hits;
    query.ghosts = state_->ghosts;
    if (!query.ghosts.empty()) note_passed_ghosts(hits, query.ghosts);
    intersect(lanes.live.data(), state_->ready(), packet, query.context, coherent && state_->is_coarse);
    hits.instance_id = query.best.instance_id;
    hits.primitive = query.best.primitive;
    hits.distance = query.best.distance;
    std::copy_n(packet.hit.u, packet_size, hits.u.begin());
    std::copy_n(packet.hit.v, packet_size, hits.v.begin());
    hits.normal = {to_lanes(packet.hit.Ng_x), to_lanes(packet.hit.Ng_y), to_lanes(packet.hit.Ng_z)};
}

LaneMask EmbreeWorld::are_blocked(const Rays& rays, bool coherent) const {
    coherent = coherent && state_->is_coarse;
    if (state_->occluders.empty()) return are_blocked_in(state_->ready(), rays, state_->ray_limit, coherent);
    Rays rest = rays;
    for (const DirectOccluder& occluder : state_->occluders)
        rest.far = choose(occluder.blocks(rest, coherent), -1, rest.far);
    return rays.live() && !rest.live();
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
