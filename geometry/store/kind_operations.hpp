#pragma once

// The operations for fields that are not continuous: categories, identifiers and colours.

#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

/// In a `Preparation`: gives a field, if the step has it, the kind that a script has stated.
struct SetKindOp {
    std::string field;
    FieldKind kind = FieldKind::continuous;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(field, kind); }
};

/// Like `ColorOp`, for categories. Each name or number becomes its index in this list.
struct ColorKindsOp {
    std::string field;
    std::vector<std::string> categories;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(field, categories); }
};

/// Keeps a surface's shown values from being interpolated, if they are discrete. See `with_flat_values`.
struct FlatValuesOp {
    static const OperationType type;
    Geometry apply(Geometry geometry) const;
};

/// Shows a field of colours as categories, one for each 24-bit colour, which all styles of drawing pass on.
struct PackColorsOp {
    std::string field;

    static const OperationType type;
    Geometry apply(Geometry geometry) const;
    void fields(auto& visit) { visit(field); }
};

/// Makes those the colours of what has been drawn.
struct UnpackColorsOp {
    static const OperationType type;
    Geometry apply(Geometry geometry) const;
};

}  // namespace oscar::geometry
