#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// The skin of a .vtp, .vtu, .vts, .vtr or .vti file, as triangles. The ranges of its fields are those of the
/// whole data set, inside included.
Geometry read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted);

/// The `type` of the `<VTKFile>` element at the start of a file; empty if there is none.
std::string vtk_file_type(std::string_view start);

}  // namespace oscar
