#pragma once

// The path tracing integrator. It traces a packet of paths from the camera, one for each pixel of a block.
// Safe for many threads.

#include "renderers/common/air.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/pathtracer/negative.hpp"
#include "renderers/tracing/surfaces.hpp"

namespace oscar {

class Paths {
public:
    static constexpr glm::ivec2 block{4, 2};

    Paths(const Scenery& scenery, const EmbreeWorld& world)
        : scenery_(scenery), surfaces_(scenery, world), sky_(scenery), air_(scenery) {}

    /// The same `number` gives the same paths.
    Packet<PathResult> trace(glm::ivec2 corner, std::uint32_t number) const;

private:
    struct Path;
    struct Meeting;
    struct Glimmer;

    void start(Path& path, glm::ivec2 pixel, std::uint32_t number) const;
    void cross_air(Path& path, float distance) const;
    /// Ends a fraction of the path's throughput on the background or environment.
    void leave(Path& path, float share) const;
    /// Shades a surface hit and scatters the path. Returns false if the path passes straight through.
    bool meet(Path& path, Meeting& meeting) const;
    /// Occluders farther than this from a shadow catcher hide no sky from it, or it would be darkened out to
    /// the frame's edge.
    float catcher_reach() const { return 0.5F * static_cast<float>(scenery_.half_height); }
    void catch_shadow(Path& path, const Meeting& meeting) const;
    Glimmer seek_lamp(const Path& path, const Meeting& meeting) const;
    Glimmer seek_sky(const Path& path, const Meeting& meeting) const;
    void scatter(Path& path, const Meeting& meeting) const;
    void gather(Packet<Path>& paths, Glimmer Path::* which, bool coherent) const;

    const Scenery& scenery_;
    Surfaces surfaces_;
    Sky sky_;
    Air air_;
};

}  // namespace oscar
