#pragma once

// Evaluates an OpenFOAM field's boundary conditions, to get its values on the faces of a patch.

#include <optional>

#include "formats/fields/foam/foam_face_geometry.hpp"
#include "formats/fields/foam/foam_values.hpp"

namespace oscar::formats {

/// How a patch gets its values: as the file states them, or from the cells next to it.
struct FoamCondition {
    enum class Rule : std::uint8_t {
        unknown,
        stated,
        no_slip,
        zero_gradient,
        fixed_gradient,
        symmetry,
        wedge,
        cyclic
    };

    Rule rule = Rule::unknown;
    std::optional<FoamValues> values;     ///< Those that are stated, or the gradient.
    const FoamPatch* opposite = nullptr;  ///< The other half of a cyclic pair.

    /// Looks it up in a `boundaryField`. It is unknown if only OpenFOAM can work it out.
    static FoamCondition of(const FoamPatch& patch, const FoamPiece& piece, const FoamDictionary& boundary,
                            std::size_t width);
    bool needs_geometry() const { return rule >= Rule::fixed_gradient; }
};

/// What conditions are applied to.
struct FoamInterior {
    const Field& cells;
    const FoamItem& level;  ///< The `referenceLevel`, which the cells' values include.
    const FoamBoundary& boundary;
    const FoamFaceGeometry* geometry;  ///< May be null unless the condition needs it.
};

/// Writes a value for each face of the patch, which is NaN if the condition is unknown.
void apply_foam_condition(const FoamCondition& condition, const FoamPatch& patch,
                          const FoamInterior& interior, double* out);

}  // namespace oscar::formats
