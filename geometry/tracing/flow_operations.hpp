#pragma once

// The operations of recipes that read a mesh's fields between its points.
//
// "The quantity" is the field that `QuantityOp` has put first.

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// Where streamlines or tracers start.
struct FlowSeeds {
    std::vector<Vec3> positions;
    int count = 0;  ///< If there are no positions, this many are spread through the mesh.

    void fields(auto& visit) { visit(positions, count); }
};

/// Follows the quantity both ways from each seed.
struct StreamlinesOp {
    FlowSeeds seeds;
    double length = 0;  ///< The furthest that a line goes each way.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(seeds, length); }
};

/// Gives the particles that the quantity has carried since the first step.
struct TracersOp {
    FlowSeeds seeds;
    double interval = 1;               ///< The time between releases.
    std::optional<double> steady_age;  ///< If set, the flow is held as it is now, for this long.

    static const OperationType type;
    static constexpr OperationTraits traits{.needs_history = true};
    CellMesh apply(const CellMesh& geometry, const OperationContext& context) const;
    void fields(auto& visit) { visit(seeds, interval, steady_age); }
};

/// Gives a lattice with only the first field, which is NaN outside the mesh.
struct VoxelsOp {
    int resolution = 0;  ///< The number of samples along the longest side.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(resolution); }
};

}  // namespace oscar::geometry
