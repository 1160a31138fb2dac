#pragma once

// Reads one step of one mesh in a VTKHDF file.

#include "formats/fields/common/field_request.hpp"
#include "formats/fields/common/part_memo.hpp"
#include "formats/fields/hdf/hdf5_file.hpp"

namespace oscar::formats {

/// `group` holds the mesh, and ends with a slash.
CellMesh read_vtkhdf_step(const Hdf5File& file, const Digest& file_hash, const std::string& group,
                          std::uint64_t step, const FieldRequest& request, const PartMemo& memo);

}  // namespace oscar::formats
