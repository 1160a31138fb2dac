#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// The skin of a .vtp, .vtu, .vts, .vtr or .vti file, as triangles. The ranges of its fields are those of the
/// whole data set, inside included.
Geometry read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted);

}  // namespace oscar
