#pragma once

#include <algorithm>
#include <memory>

#include "renderers/raytracer/lanes.hpp"
#include "renderers/scenery.hpp"

namespace oscar {

inline constexpr float far_away = 1e30F;

struct Rays {
    Vectors origin;
    Vectors direction;
    Floats near;
    Floats far;  ///< Below `near`, that ray is not traced.

    LaneMask live() const { return far >= near; }
};

struct Hits {
    static constexpr std::uint32_t nothing = ~0U;

    Hits() { thing.fill(nothing); }
    bool any() const {
        return std::any_of(thing.begin(), thing.end(), [](std::uint32_t one) { return one != nothing; });
    }

    LaneMask are_found() const {
        return Floats([&](int lane) { return thing[lane] != nothing ? 1.0F : 0.0F; }) > 0;
    }

    Packet<std::uint32_t> thing;  ///< Its place in the scenery.
    Packet<std::uint32_t> primitive{};
    Packet<float> distance{};
    Packet<float> u;
    Packet<float> v;
    Vectors normal;  ///< Of the true surface, in the geometry's own space, of any length.
};

/// Embree's trees for the current scenery. Each geometry has one tree, shared by its instances. A tree is
/// kept while its geometry is in use, and refitted when an actor's mesh only changes shape.
class EmbreeWorld {
public:
    EmbreeWorld();
    EmbreeWorld(const EmbreeWorld&) = delete;
    EmbreeWorld& operator=(const EmbreeWorld&) = delete;
    ~EmbreeWorld();

    void update(const Scenery& scenery);
    /// Of one of the scenery's, about its own origin.
    Bounds bounds_of(const Geometry& geometry) const;

    /// Replaces each live ray's hit with the next one behind it; start with empty hits. Equal distances are
    /// settled by the order of the things, not by the shape of the trees, which depends on earlier shots.
    void find_next_hits(const Rays& rays, Hits& hits, bool coherent) const;
    LaneMask are_blocked(const Rays& rays, bool coherent) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar
