#pragma once

// The handling of data arrays that VTK's legacy, XML and HDF formats share.

#include "formats/steps/format.hpp"

namespace oscar::formats {

/// Like `is_wanted`, but ghost arrays are always wanted.
bool is_array_wanted(const geometry::WantedFields& wanted, const std::string& name);
/// Adds a field to the mesh. An unnamed or duplicate array is reported as left out instead.
void add_array(CellMesh& geometry, Field field);

void leave_out_text_array(CellMesh& geometry, const std::string& name);
/// Reports an array of the whole mesh as left out, unless it only gives a time, a cycle or a version.
void leave_out_field_data(CellMesh& geometry, const std::string& name);
/// In the order of preference.
inline constexpr std::array<const char*, 2> time_array_names{"TimeValue", "TIME"};

/// Removes ghosts. A mesh with no cells becomes a point cloud, as many programs write particles that way.
CellMesh prepare_for_display(CellMesh geometry);

}  // namespace oscar::formats
