#pragma once

// The operations of recipes that work out quantities, and choose among a mesh's cells and points.
//
// `QuantityOp` puts a field first. An operation that works on "the quantity" removes that field again.

#include "geometry/meshes/cell_operations.hpp"
#include "geometry/recipes/operation.hpp"
#include "stage/quantity.hpp"

namespace oscar::geometry {

inline constexpr const char* quantity_field = "the quantity";

/// Works out a quantity, and puts the result first among the fields.
struct QuantityOp {
    Quantity quantity;
    std::string name = quantity_field;

    static const OperationType type;
    Geometry apply(Geometry geometry, const OperationContext& context) const;
    bool reads_time() const { return quantity.reads_time(); }
    bool is_linear() const { return quantity.results.empty(); }
    void fields(auto& visit) { visit(quantity, name); }
};

/// Keeps the cells in which the quantity lies between limits at all points.
struct ThresholdOp {
    Range limits;
    bool keeps_inside = true;  ///< Otherwise it keeps the other cells.

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    void fields(auto& visit) { visit(limits, keeps_inside); }
};

/// Keeps the cells of the parts that have these names.
struct PartsOp {
    std::vector<std::string> names;

    static const OperationType type;
    CellMesh apply(CellMesh geometry) const;
    static bool is_linear() { return true; }
    void fields(auto& visit) { visit(names); }
};

/// Keeps about `count` of the points, spread evenly.
struct SamplePointsOp {
    int count = 0;

    static const OperationType type;
    CellMesh apply(const CellMesh& geometry) const;
    void fields(auto& visit) { visit(count); }
};

/// Removes the first field and returns it.
Field take_quantity(CellMesh& geometry);

}  // namespace oscar::geometry
