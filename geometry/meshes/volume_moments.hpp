#pragma once

// The volume of solids and its first two moments, which give a centre of mass and an inertia.

#include "geometry/meshes/hull.hpp"

namespace oscar::geometry {

/// Integrals over a solid, about the origin.
struct VolumeMoments {
    double volume = 0;
    Vec3 first{0};   ///< Of the position.
    Mat3 second{0};  ///< Of its outer product with itself.

    void add(const VolumeMoments& other, double weight = 1);
    VolumeMoments moved(const Pose& pose) const;
};

/// Exact for a closed surface. The volume is negative if it faces inwards.
VolumeMoments moments_inside(const Polyhedron& surface);

/// What the sum of `moments_inside` counts too often where closed surfaces overlap each other or, if there is
/// only one, where its shells do. It is measured along a grid of rays through `region`, to about 0.1%.
VolumeMoments moments_of_overlap(std::span<const Polyhedron> surfaces, const Bounds& region);

}  // namespace oscar::geometry
