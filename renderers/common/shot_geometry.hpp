#pragma once

// Builds the geometry of each instance of a shot.

#include <algorithm>

#include "geometry/store/geometry_store.hpp"
#include "stage/shot.hpp"

namespace oscar::renderers {

inline std::vector<GeometryPtr> geometry_of(const Shot& shot, geometry::GeometryStore& store) {
    std::vector<GeometryPtr> geometry(shot.instances.size());
    std::ranges::transform(shot.instances, geometry.begin(),
                           [&](const Instance& one) { return store.build(one.geometry); });
    return geometry;
}

}  // namespace oscar::renderers
