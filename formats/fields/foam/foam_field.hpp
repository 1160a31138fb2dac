#pragma once

// Reads one field of an OpenFOAM step, on the inside and on the patches that are shown.

#include "formats/fields/foam/foam_field_entries.hpp"
#include "formats/fields/foam/foam_mesh.hpp"

namespace oscar::formats {

struct FoamField {
    /// At the points, and then on the cells if the file has it so. There are none if it is left out.
    std::vector<Field> fields;
    std::vector<FoamOmission> omissions;

    std::size_t bytes() const;
};

/// `memo` keeps the result, and also the values of the inside, which serve any other choice of patches.
std::shared_ptr<const FoamField> read_foam_field(const FoamStepFiles& files, const std::string& name,
                                                 const FoamMesh& mesh, const FoamMesh::Shown& shown,
                                                 Memo& memo);

}  // namespace oscar::formats
