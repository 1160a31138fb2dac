#pragma once

// Meshes the surface where values on a sparse grid pass through 0, by surface nets: a point in each cube that
// the surface crosses, and a square around each edge that it does.

#include "geometry/particles/brick_grid.hpp"

namespace oscar::geometry {

struct LabelledSurface {
    TriangleMesh mesh;
    std::vector<std::uint32_t> labels;  ///< For each point, that of the deepest node of its cube.
};

/// Values are positive inside. `outside` stands for those of the bricks that do not exist.
LabelledSurface surface_nets(const BrickGrid& grid, const Buffer<float>& values, float outside,
                             const Buffer<std::uint32_t>& labels);

}  // namespace oscar::geometry
