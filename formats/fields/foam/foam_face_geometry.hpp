#pragma once

// What some boundary conditions need to know of each face of the boundary.

#include "formats/fields/foam/foam_boundary.hpp"

namespace oscar::formats {

struct FoamFaceGeometry {
    /// For the first `count` faces. The points are doubles, since cells at a wall can be very thin.
    FoamFaceGeometry(const FoamBoundary& boundary, std::size_t count, const CellLists<SharedArray>& cells,
                     std::span<const Vec3> points);

    std::size_t bytes() const { return normals.size() * (sizeof(Vec3) + sizeof(double)); }

    Buffer<Vec3> normals;      ///< Outward, and of unit length.
    Buffer<double> distances;  ///< From the centre of its cell, along the normal.
};

}  // namespace oscar::formats
