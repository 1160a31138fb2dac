#pragma once

// The operations of recipes that cut, bend or mirror a mesh.
//
// "The quantity" is the field that `QuantityOp` has put first.

#include "geometry/fields/reflection.hpp"
#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// A cut may leave cells in pieces, and this field then holds the original cell of each piece.
inline constexpr const char* uncut_cell_field = "the uncut cell";

/// Moves each point by the quantity: by a vector, or by a number along the normal.
struct WarpOp {
    double scale = 1;

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(scale); }
};

/// Gives the cross-section of the mesh in a plane.
struct SliceOp {
    Vec3 point{0};
    Vec3 normal{1, 0, 0};

    static const OperationType type;
    static constexpr OperationTraits traits{.suits_steps = true};
    CellMesh apply(const CellMesh& geometry) const;
    static bool is_linear() { return true; }
    void fields(auto& visit) { visit(point, normal); }
};

/// Removes what lies in front of a plane.
struct CutawayOp {
    Vec3 point{0};
    Vec3 normal{1, 0, 0};
    bool has_caps = true;  ///< Whether closed surfaces get caps, in a mesh that has no solids.

    static const OperationType type;
    CellMesh apply(const CellMesh& geometry) const;
    void fields(auto& visit) { visit(point, normal, has_caps); }
};

/// Gives the level sets of the quantity at these values.
struct IsosurfaceOp {
    std::vector<double> levels;

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(levels); }
};

/// Adds the mesh's reflection.
struct MirrorOp {
    Reflection mirror;

    static const OperationType type;
    CellMesh apply(const CellMesh& given) const;
    void fields(auto& visit) { visit(mirror); }
};

}  // namespace oscar::geometry
