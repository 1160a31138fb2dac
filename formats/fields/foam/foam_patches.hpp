#pragma once

#include <vector>

#include "formats/fields/foam/foam_mesh.hpp"

namespace oscar {

/// One field on one mesh. Its components are in OpenFOAM's order.
struct FoamValues {
    const FoamMesh& mesh;
    const FoamDictionary& boundary;  ///< Its `boundaryField`.
    const std::vector<double>& cells;
    std::size_t width;

    /// An item for each face: the `value` that the file states, or else what the patch's condition makes of
    /// the cells beside it. FoamFormula if that cannot be worked out.
    std::vector<double> on(const FoamPatch& patch) const;
};

}  // namespace oscar
