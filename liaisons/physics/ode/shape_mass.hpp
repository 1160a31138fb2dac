#pragma once

// The mass, centre and inertia of a body's collision shapes.

#include "liaisons/physics/ode/collision_shape.hpp"

namespace oscar::liaisons {

struct MassProperties {
    double mass = 0;
    Vec3 centre{0};
    Mat3 inertia{0};  ///< About the centre.

    bool operator==(const MassProperties&) const = default;
};

/// The overlaps that have been measured, since each takes milliseconds and is asked for at every tick.
struct OverlapCache {
    std::map<Digest, geometry::VolumeMoments> overlaps;
};

/// The mass properties at a density of 1. Where shapes overlap, the overlap counts once.
MassProperties mass_of(const std::vector<CollisionShape>& shapes, OverlapCache& cache);

}  // namespace oscar::liaisons
