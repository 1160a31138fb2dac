#pragma once

// Evaluates an OpenFOAM field's boundary conditions, to get its values on the faces of a patch.

#include <vector>

#include "formats/fields/foam/foam_mesh.hpp"

namespace oscar::formats {

/// One field on one mesh. Its components are in OpenFOAM's order.
struct FoamValues {
    const FoamMesh& mesh;
    const FoamDictionary& boundary;  ///< Its `boundaryField`.
    const std::vector<double>& cells;
    std::size_t width;

    /// A value for each face: the `value` that the file states, or else the boundary condition applied to the
    /// adjacent cells. Throws FoamUnevaluable for an unsupported condition.
    std::vector<double> on(const FoamPatch& patch) const;
};

}  // namespace oscar::formats
