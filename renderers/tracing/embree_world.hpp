#pragma once

// Packets of rays and hits, and the Embree acceleration structures (BVHs) that trace them.

#include <bit>
#include <memory>

#include "renderers/common/scenery.hpp"
#include "renderers/tracing/lanes.hpp"

namespace oscar::renderers {

inline constexpr float far_away = 1e30F;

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
    LaneMask are_found() const { return to_floats(to_lanes(instance_id.data())) >= 0; }
    bool any() const { return any_of(are_found()); }

    /// Calls `work` with each instance that was hit, its lanes, and their primitives. The other lanes repeat
    /// one of those primitives, so that all are safe to look up.
    void for_each_instance(const auto& work) const {
        const Ints instance_ids = to_lanes(instance_id.data());
        for (unsigned rest = bits_of(are_found()); rest != 0;) {
            const int lead = std::countr_zero(rest);
            const Ints apart = instance_ids - static_cast<int>(instance_id[lead]);
            Ints primitives = to_lanes(primitive.data());
            where(apart != 0, primitives) = static_cast<int>(primitive[lead]);
            const LaneMask lanes = to_floats(apart) == 0;
            work(instance_id[lead], lanes, LaneIndices(primitives));
            rest &= ~bits_of(lanes);
        }
    }

    Packet<std::uint32_t> instance_id;  ///< An index into `Scenery::instances`, or `no_hit`.
    Packet<std::uint32_t> primitive{};
    Packet<float> distance{};
    Packet<float> u{};
    Packet<float> v{};
    Vectors normal{Vec3f(0)};  ///< The geometric normal, in local space and not normalised.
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
    /// The bounds of one of the scenery's geometries, relative to its origin and including its radii.
    Bounds bounds_of(const Geometry& geometry) const;

    /// Replaces each live ray's hit with the next one behind it; start with empty hits. Ties in distance are
    /// settled by the order of the instances, not by the shape of the BVHs, which depends on earlier shots.
    void find_next_hits(const Rays& rays, Hits& hits, bool coherent) const;
    LaneMask are_blocked(const Rays& rays, bool coherent) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar::renderers
