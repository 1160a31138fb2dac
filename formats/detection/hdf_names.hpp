#pragma once

// Lists the top level of an HDF5 file, to tell which format it holds.

#include <optional>
#include <string>
#include <vector>

namespace oscar::formats {

/// Returns nullopt if the file cannot be opened. Defined in the lazily loaded library `hdf`.
std::optional<std::vector<std::string>> names_in_hdf5(const std::string& path);

}  // namespace oscar::formats
