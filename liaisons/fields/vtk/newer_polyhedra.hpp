#pragma once

#include <string>

class vtkDataSet;

namespace oscar {

/// Since 9.4, VTK writes the faces of polyhedra in four arrays that 9.1 does not know. This gives them to the
/// grid that was read from these bytes.
void add_newer_polyhedra(vtkDataSet* data, const std::string& bytes);

}  // namespace oscar
