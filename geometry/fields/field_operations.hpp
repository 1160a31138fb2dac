#pragma once

// The operations of recipes for meshes that need no VTK. The others are in vtk_operations.hpp.
//
// `QuantityOp` puts a field first. An operation that works on "the quantity" removes that field again.

#include "geometry/recipes/operation.hpp"

namespace oscar {

/// What a field's values are multiplied by.
struct FieldFactor {
    std::string field;
    double factor = 1;

    void fields(auto& visit) { visit(field, factor); }
};

/// Works out a formula, and puts the result first as `quantity_field`.
struct QuantityOp {
    std::string formula;
    std::vector<FieldFactor> factors;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(formula, factors); }
};

/// Keeps the cells in which the quantity lies between limits at all points.
struct ThresholdOp {
    Range limits;
    bool keeps_inside = true;  ///< Otherwise it keeps the other cells.

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(limits, keeps_inside); }
};

/// Keeps the cells of the parts that have these names.
struct PartsOp {
    std::vector<std::string> names;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(names); }
};

/// Keeps about so many of the points, spread evenly.
struct SamplePointsOp {
    int count = 0;

    static const OperationType type;
    Geometry apply(const Geometry& geometry) const;
    void fields(auto& visit) { visit(count); }
};

inline constexpr const char* quantity_field = "the quantity";

/// Removes the first field and gives it.
Field take_quantity(Geometry& geometry);
/// Keeps the cells of its highest dimension.
Geometry highest_cells(const Geometry& geometry);

/// The first field's value there. Empty outside the mesh. It is in the late library `fields`.
std::vector<double> probe_first_field(const Geometry& geometry, const Vec3& place);

}  // namespace oscar
