#pragma once

// The operations of a GRADIENT. `GradientOp` works out its fields, perhaps before the mesh is cut, and a
// `DerivativesOp` later gives them their names. Until then, cuts can still use other fields of those names.

#include <algorithm>

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// Replaces the quantity with its derivatives.
struct GradientOp {
    /// Whether the quantity is on cells, and the next field has it at the points.
    bool has_point_values = false;
    /// Of the plane that the mesh will be sliced in, which has no gradient across it.
    Vec3 normal{0};
    /// Those to make of `gradient` and, for a vector, `vorticity`, `Q` and `divergence`. They are sorted.
    std::vector<std::string> outputs;

    static const OperationType type;
    static constexpr OperationTraits traits{.suits_steps = true};
    CellMesh apply(CellMesh geometry) const;
    bool is_linear() const { return std::ranges::count(outputs, "Q") == 0; }
    void fields(auto& visit) { visit(has_point_values, normal, outputs); }
};

/// Names the fields of the last `GradientOp`. It keeps only the cells of the highest dimension.
struct DerivativesOp {
    static const OperationType type;
    static constexpr OperationTraits traits{.suits_steps = true};
    CellMesh apply(const CellMesh& given) const;
    static bool is_linear() { return true; }
};

/// Has the gradients among the operations make this field, if it is one of theirs.
void want_derivative(std::vector<Operation>& operations, const std::string& name);

}  // namespace oscar::geometry
