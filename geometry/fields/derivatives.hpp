#pragma once

// The fields that follow from a gradient. `GradientOp` takes that gradient, perhaps before the mesh is cut.

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

inline constexpr const char* gradient_field = "the gradient";

/// Makes `gradient_field` into `gradient` and, for a vector, `vorticity`, `Q` and `divergence`. It keeps only
/// the cells of the highest dimension.
struct DerivativesOp {
    Vec3 normal{
        0};  ///< Of the plane that the mesh has been sliced in since, which has no gradient across it.

    static const OperationType type;
    CellMesh apply(const CellMesh& given) const;
    void fields(auto& visit) { visit(normal); }
};

}  // namespace oscar::geometry
