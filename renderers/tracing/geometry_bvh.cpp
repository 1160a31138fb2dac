#include "renderers/tracing/geometry_bvh.hpp"

#include <tbb/task_arena.h>

#include <algorithm>

#include "base/error.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// A refitted tree gets slower as the mesh moves away from the shape that it was built for.
constexpr int refits_before_rebuild = 48;

template <class T>
T* new_buffer(RTCGeometry shape, RTCBufferType type, RTCFormat format, std::size_t count) {
    void* buffer = rtcSetNewGeometryBuffer(shape, type, 0, format, sizeof(T), count);
    if (buffer == nullptr) throw Error("there is not enough memory to draw this geometry");
    return static_cast<T*>(buffer);
}

}  // namespace

SceneHandle new_scene(RTCDevice device, RTCBuildQuality quality) {
    SceneHandle scene(rtcNewScene(device));
    // Robust, so that no ray slips between two triangles.
    rtcSetSceneFlags(scene.get(), quality == RTC_BUILD_QUALITY_LOW
                                      ? RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_DYNAMIC
                                      : RTC_SCENE_FLAG_ROBUST);
    rtcSetSceneBuildQuality(scene.get(), quality);
    return scene;
}

void build_tree(RTCScene scene) {
#ifdef __SANITIZE_THREAD__
    // On this thread alone, since the sanitizer would not see Embree wait for the others.
    tbb::task_arena(1).execute([&] { rtcCommitScene(scene); });
#else
    rtcCommitScene(scene);
#endif
}

GeometryBvh::GeometryBvh(RTCDevice device, GeometryPtr geometry, bool is_transient)
    : geometry_(std::move(geometry)), scene_(new_scene(device, RTC_BUILD_QUALITY_LOW)) {
    const SharedArray<Vec3f>& points = geometry_->common().points;
    shape_.reset(rtcNewGeometry(
        device, geometry_->is<TriangleMesh>() ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_USER));
    if (const auto* mesh = geometry_->get_if<TriangleMesh>()) {
        const SharedArray<Triangle>& triangles = mesh->triangles;
        rtcSetGeometryBuildQuality(shape_.get(),
                                   is_transient ? RTC_BUILD_QUALITY_LOW : RTC_BUILD_QUALITY_REFIT);
        refits_ = is_transient ? refits_before_rebuild : 0;
        std::copy(
            triangles.begin(), triangles.end(),
            new_buffer<Triangle>(shape_.get(), RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, triangles.size()));
        std::copy(points.begin(), points.end(),
                  new_buffer<Vec3f>(shape_.get(), RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, points.size()));
        rtcSetGeometryIntersectFilterFunction(shape_.get(), filter_triangle_hits);
    } else {
        describe_particles(geometry_->as<ParticleSet>());
    }
    rtcAttachGeometry(scene_.get(), shape_.get());
    commit();
}

bool GeometryBvh::refit(const GeometryPtr& geometry) {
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

void GeometryBvh::describe_particles(const ParticleSet& particles) {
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

void GeometryBvh::commit() {
    rtcCommitGeometry(shape_.get());
    build_tree(scene_.get());
    RTCBounds box;
    rtcGetSceneBounds(scene_.get(), &box);
    bounds_ = {{box.lower_x, box.lower_y, box.lower_z}, {box.upper_x, box.upper_y, box.upper_z}};
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
