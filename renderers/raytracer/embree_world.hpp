#pragma once

#include <array>
#include <memory>

#include "renderers/scenery.hpp"

namespace oscar {

inline constexpr int packet_size = 8;

template <class T>
using Packet = std::array<T, packet_size>;

struct Ray {
    Vec3f origin;
    Vec3f direction;
    float near = 0;
    float far = -1;  ///< Below `near`, the ray is not traced.

    bool is_live() const { return far >= near; }
};

struct Hit {
    static constexpr std::uint32_t nothing = ~0U;

    std::uint32_t thing = nothing;  ///< Its place in the scenery.
    std::uint32_t primitive = 0;
    float distance = 0;
    float u = 0;
    float v = 0;
    Vec3f normal;  ///< Of the true surface, in the geometry's own space, of any length.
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

    /// Replaces each live ray's hit with the next one behind it; start with empty hits. Equal distances are
    /// settled by the order of the things, not by the shape of the trees, which depends on earlier shots.
    void find_next_hits(const Packet<Ray>& rays, Packet<Hit>& hits, bool coherent) const;
    Packet<bool> are_blocked(const Packet<Ray>& rays, bool coherent) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar
