#pragma once

#include "renderers/common/air.hpp"
#include "renderers/common/sky.hpp"
#include "renderers/pathtracer/negative.hpp"
#include "renderers/tracing/surfaces.hpp"

namespace oscar {

/// Follows light backwards through a scenery, one path for each pixel of a block. Safe for many threads.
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
    /// Ends a share of the path with what lies beyond the scenery.
    void leave(Path& path, float share) const;
    /// False if it goes straight on.
    bool meet(Path& path, Meeting& meeting) const;
    /// What is farther from a floor of shadows hides no sky from it, or it would be veiled out to the frame's
    /// edge.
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
