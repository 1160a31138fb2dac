#pragma once

// Finds the parts of a mesh or a cloud that turn rigidly from one step to the next, and turns them in
// between, since on straight paths they would shrink.

#include <functional>

#include "stage/data/connectivity.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::geometry {

using PointAt = std::function<Vec3(std::size_t)>;

struct RigidBlend {
    std::size_t count;
    const Connectivity* cells;  ///< Null for lone points, which can only turn all together.
    PointAt from;
    PointAt to;
    double fraction;
    /// Reads a third step, if there is one, to tell a part that swings round an axle from one that tumbles
    /// along.
    std::function<PointAt()> third_step;
};

struct RigidCorrection {
    std::vector<Vec3f> shifts;  ///< From each point's straight path. Empty if nothing turns.
    /// Whether a part turns by nearly half a turn, so that nothing tells which way.
    bool is_ambiguous = false;
};

RigidCorrection turn_rigid_parts(const RigidBlend& blend);

}  // namespace oscar::geometry
