#pragma once

// A hash map from exact positions to point indices, for welding coincident points.

#include <bit>
#include <unordered_map>

#include "base/math.hpp"

namespace oscar::geometry {

struct PointHash {
    std::size_t operator()(const Vec3f& point) const {
        std::size_t hash = 0;
        // Adding 0 turns -0 into +0, so that both have the same hash.
        for (int axis = 0; axis < 3; ++axis)
            hash = (hash ^ std::bit_cast<std::uint32_t>(point[axis] + 0.0F)) * 0x9E3779B97F4A7C15;
        return hash ^ hash >> 32U;
    }
};

using PointIndex = std::unordered_map<Vec3f, std::int32_t, PointHash>;

}  // namespace oscar::geometry
