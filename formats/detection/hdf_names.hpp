#pragma once

#include <optional>
#include <string>
#include <vector>

namespace oscar {

/// Of what lies at the top of an HDF5 file. Nothing if it cannot be opened. In the late library `hdf`.
std::optional<std::vector<std::string>> names_in_hdf5(const std::string& path);

}  // namespace oscar
