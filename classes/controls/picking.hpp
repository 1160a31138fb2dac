#pragma once

// Finds the actor at a place in the picture of the running scene. Picture coordinates are (right, down) from
// the centre, in picture heights.

#include <optional>
#include <vector>

#include "stage/shot.hpp"

namespace oscar::classes {

class Actor;

struct SightLine {
    Vec3 origin;
    Vec3 direction;

    static SightLine through(const Camera& view, const Vec2& position);
    /// Where it meets a plane. Nothing if it points away from that.
    std::optional<Vec3> meet(const Vec3& point, const Vec3& normal) const;
};

struct Hit {
    Actor* actor;
    Vec3 point;
};

/// It looks through `ignored` and its descendants.
std::optional<Hit> pick(const Camera& view, const Vec2& position, const Actor* ignored = nullptr);

/// What an actor draws in the running scene.
std::vector<Instance> instances_of(const Actor& actor);

}  // namespace oscar::classes
