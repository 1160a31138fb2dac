#pragma once

// Parts points into small clusters that are compact in space, however unevenly the points are spread.

#include "base/math.hpp"
#include "geometry/chemistry/key_groups.hpp"

namespace oscar::geometry {

/// Clusters of about `size` points, and at most four times as many. They come in Morton's order, so those
/// that follow each other mostly lie together too.
KeyGroups clusters_of(std::span<const Vec3f> points, std::size_t size);

}  // namespace oscar::geometry
