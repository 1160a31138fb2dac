// Packets of rays and hits, and the Embree acceleration structures (BVHs) that trace them.

#if defined(OSCAR_EMBREE_WORLD) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_EMBREE_WORLD
#undef OSCAR_EMBREE_WORLD
#else
#define OSCAR_EMBREE_WORLD
#endif

#include <bit>
#include <memory>

#include "renderers/common/scenery.hpp"
#include "renderers/tracing/lane_indices.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

struct VolumeGrid;

struct Rays {
    Vectors origin;
    Vectors direction;
    Floats near;
    Floats far;  ///< A ray whose `far` is less than its `near` is not traced.

    LaneMask live() const { return far >= near; }
};

struct Hits {
    static constexpr std::uint32_t no_hit = ~0U;

    Hits() { instance_id.fill(no_hit); }
    LaneMask are_found() const { return to_lanes(instance_id.data()) >= 0; }
    bool any() const { return any_of(are_found()); }

    /// Calls `work` with each instance that was hit, its lanes, and their primitives. The other lanes repeat
    /// one of those primitives, so that all are safe to look up.
    HWY_INLINE void for_each_instance(const auto& work) const {
        const Ints instance_ids = to_lanes(instance_id.data());
        for (unsigned rest = bits_of(are_found()); rest != 0;) {
            const int lead = std::countr_zero(rest);
            const LaneMask lanes = instance_ids == static_cast<int>(instance_id[lead]);
            const Ints primitives =
                choose(lanes, to_lanes(primitive.data()), static_cast<int>(primitive[lead]));
            work(instance_id[lead], lanes, LaneIndices(primitives));
            rest &= ~bits_of(lanes);
        }
    }

    Packet<std::uint32_t> instance_id;  ///< An index into `Scenery::instances`, or `no_hit`.
    Packet<std::uint32_t> primitive{};
    Packet<float> distance{};
    Packet<float> u{};
    Packet<float> v{};
    Vectors normal{
        Vec3f(0)};  ///< The geometric normal, in local space. A particle's is as long as its radius.
    /// The ghosts that rays have come through, each with a bit for those lanes. Rays hit a ghost only once.
    std::vector<std::pair<std::uint32_t, unsigned>> passed_ghosts;
};

/// Embree's BVHs for the current scenery. Each geometry has one BVH, shared by its instances. A BVH is kept
/// while its geometry is in use, and refitted when an actor's mesh only changes shape.
class EmbreeWorld {
public:
    EmbreeWorld();
    EmbreeWorld(const EmbreeWorld&) = delete;
    EmbreeWorld& operator=(const EmbreeWorld&) = delete;
    ~EmbreeWorld();

    void update(const Scenery& scenery);
    /// Call instead of `update` when no ray will be traced. The geometries' BVHs stay for a later scenery.
    void release_scene();

    /// Replaces each live ray's hit with the next one behind it; start with empty hits. Ties in distance are
    /// settled by the order of the instances, not by the shape of the BVHs, which depends on earlier shots.
    void find_next_hits(const Rays& rays, Hits& hits) const;
    LaneMask are_blocked(const Rays& rays) const;

    bool traces_every_ray = false;                                ///< See `make_reference_tracer`.
    std::vector<std::shared_ptr<const VolumeGrid>> volume_grids;  ///< Kept for the next scenery.

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
