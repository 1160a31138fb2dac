#include "renderers/tracing/embree_world.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "base/error.hpp"
#include "renderers/tracing/direct_instance.hpp"
#include "renderers/tracing/embree_queries.hpp"
#include "renderers/tracing/geometry_bvh.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

/// A ray with no hit starts anew, and one with a hit goes on through it.
void note_passed_ghosts(Hits& hits, std::span<const std::uint32_t> ghosts) {
    for (auto& [ghost, lanes] : hits.passed_ghosts) lanes &= bits_of(hits.are_found());
    std::erase_if(hits.passed_ghosts, [](const auto& passed) { return passed.second == 0; });
    hits.for_each_instance([&](std::uint32_t instance_id, const LaneMask& lanes, const LaneIndices&) {
        if (ghosts[instance_id] != 0) hits.passed_ghosts.emplace_back(ghosts[instance_id], bits_of(lanes));
    });
}

/// The instances that rays should test one by one: all of a few, or else the largest, such as a floor.
std::vector<bool> direct_choice(const std::vector<DirectInstance>& all) {
    constexpr std::size_t max_count = 48;
    constexpr std::size_t largest_count = 4;
    std::vector<bool> is_direct(all.size(), all.size() <= max_count);
    if (all.size() <= max_count) return is_direct;
    std::vector<std::pair<float, std::size_t>> sizes;
    sizes.reserve(all.size());
    for (std::size_t i = 0; i < all.size(); ++i) sizes.emplace_back(-all[i].radius(), i);
    std::ranges::partial_sort(sizes, sizes.begin() + largest_count);
    for (std::size_t i = 0; i < largest_count; ++i) is_direct[sizes[i].second] = true;
    return is_direct;
}

}  // namespace

struct EmbreeWorld::State {
    /// Calls `trace` with each tree that rays may meet, those rays in its space, and its instance if it has
    /// just one. It may shorten or end the rays.
    HWY_INLINE void for_each_tree(Rays& rays, const auto& trace) const {
        if (!is_ready) throw std::logic_error("a ray was traced with no trees");
        rays.far = choose(are_traceable(rays, ray_limit), rays.far, -1);
        rays.near = clamped(rays.near, 0, far_away);
        const Floats inverse_squared_length = 1 / rays.direction.dot(rays.direction);
        for (const DirectInstance& instance : direct) {
            if (!instance.is_near(rays, inverse_squared_length)) continue;
            const Rays own = instance.rays_within(rays);
            if (any_of(own.live())) trace(instance.tree, own, instance.id);
        }
        if (others && any_of(rays.live())) trace(others.get(), rays, Hits::no_hit);
    }
    GeometryBvh& tree_for(const Scenery::SceneInstance& object, std::unique_ptr<GeometryBvh>& spare);
    void add_to_others(const Scenery::SceneInstance& object, const DirectInstance& instance);

    DeviceHandle device;
    std::map<const Geometry*, std::unique_ptr<GeometryBvh>> trees;
    std::vector<DirectInstance> direct;
    SceneHandle others;  ///< The top-level tree of the instances that are not direct, if there are any.
    bool is_ready = false;
    std::vector<std::uint32_t> ghosts;  ///< One for every instance, or empty.
    float ray_limit = 0;                ///< Rays within this limit are valid in every instance's space.
};

GeometryBvh& EmbreeWorld::State::tree_for(const Scenery::SceneInstance& object,
                                          std::unique_ptr<GeometryBvh>& spare) {
    std::unique_ptr<GeometryBvh>& tree = trees[object.geometry.get()];
    if (!tree) {
        tree = std::move(spare);
        const bool is_transient =
            tree && tree->geometry().common().points.size() != object.geometry->common().points.size();
        if (tree && !tree->refit(object.geometry)) tree.reset();
        if (!tree) tree = std::make_unique<GeometryBvh>(device.get(), object.geometry, is_transient);
    }
    tree->last_user = object.identity;
    return *tree;
}

void EmbreeWorld::State::add_to_others(const Scenery::SceneInstance& object, const DirectInstance& instance) {
    if (!others) others = new_scene(device.get(), RTC_BUILD_QUALITY_MEDIUM);
    const GeometryHandle placed(rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_INSTANCE));
    const glm::mat4 transform(object.transform);
    rtcSetGeometryInstancedScene(placed.get(), instance.tree);
    rtcSetGeometryTransform(placed.get(), 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, &transform);
    rtcCommitGeometry(placed.get());
    rtcAttachGeometryByID(others.get(), placed.get(), instance.id);
}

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

    std::vector<DirectInstance> all;
    double max_scale = 1;
    for (std::uint32_t i = 0; i < scenery.instances.size(); ++i) {
        const Scenery::SceneInstance& object = scenery.instances[i];
        const GeometryBvh& tree = state_->tree_for(object, spare[object.identity]);
        all.emplace_back(i, tree.scene(), tree.bounds(), object.transform);
        max_scale = std::max(max_scale, all.back().max_stretch());
        if (object.ghost == 0) continue;
        state_->ghosts.resize(scenery.instances.size());
        state_->ghosts[i] = object.ghost;
    }
    state_->ray_limit = static_cast<float>(max_ray_component / max_scale);
    const std::vector<bool> is_direct = direct_choice(all);
    for (const DirectInstance& instance : all) {
        if (is_direct[instance.id]) {
            state_->direct.push_back(instance);
        } else {
            state_->add_to_others(scenery.instances[instance.id], instance);
        }
    }
    if (state_->others) build_tree(state_->others.get());
    state_->is_ready = true;
    if (const RTCError failure = rtcGetDeviceError(device); failure != RTC_ERROR_NONE) {
        throw Error(failure == RTC_ERROR_OUT_OF_MEMORY
                        ? "there is not enough memory to draw this shot"
                        : "Embree failed with error " + std::to_string(failure));
    }
}

void EmbreeWorld::release_scene() {
    state_->direct.clear();
    state_->ghosts.clear();
    state_->others.reset();
    state_->is_ready = false;
}

void EmbreeWorld::find_next_hits(const Rays& rays, Hits& hits) const {
    HitQuery query;
    query.previous = &hits;
    query.ghosts = state_->ghosts;
    if (!query.ghosts.empty()) note_passed_ghosts(hits, query.ghosts);
    Rays rest = rays;
    state_->for_each_tree(rest, [&](RTCScene tree, const Rays& own, std::uint32_t instance_id) {
        query.direct_instance = instance_id;
        find_hits_in(tree, own, query);
        rest.far = choose(query.best.are_found(), to_lanes(query.best.distance.data()), rest.far);
    });
    query.best.normal = query.normals.lanes();
    query.best.passed_ghosts = std::move(hits.passed_ghosts);
    hits = std::move(query.best);
}

LaneMask EmbreeWorld::are_blocked(const Rays& rays) const {
    LaneMask blocked(false);
    Rays rest = rays;
    state_->for_each_tree(rest, [&](RTCScene tree, const Rays& own, std::uint32_t /*instance_id*/) {
        blocked = blocked || are_blocked_in(tree, own);
        rest.far = choose(blocked, -1, rest.far);
    });
    return blocked;
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
