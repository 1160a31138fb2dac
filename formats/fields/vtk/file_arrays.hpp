#pragma once

// The handling of data arrays that VTK's legacy, XML and HDF formats share.

#include "formats/fields/common/field_request.hpp"
#include "formats/fields/common/part_memo.hpp"

namespace oscar::formats {

/// Asks for ghost arrays too, since they decide which cells there are.
FieldRequest request_for_arrays(const Extent& extent, geometry::WantedFields wanted);
/// Adds a field to the mesh. An unnamed or duplicate array is reported as left out instead.
void add_array(CellMesh& geometry, Field field);
/// The same for an array that is listed, and not read.
void list_array(CellMesh& geometry, const std::string& name, std::size_t width, bool on_cells);

void leave_out_text_array(CellMesh& geometry, const std::string& name);
/// Reports an array of the whole mesh as left out, unless it only gives a time, a cycle or a version.
void leave_out_field_data(CellMesh& geometry, const std::string& name);
/// In the order of preference.
inline constexpr std::array<const char*, 2> time_array_names{"TimeValue", "TIME"};

/// Removes ghosts. A mesh with no cells becomes a point cloud, as many programs write particles that way.
CellMesh prepare_for_display(CellMesh geometry, const PartMemo& memo);

}  // namespace oscar::formats
