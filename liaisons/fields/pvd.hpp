#pragma once

#include "stage/data/format.hpp"

namespace oscar {

/// A ParaView collection (.pvd) of VTK XML files, or one such file as a single step.
extern const Format pvd_format;

/// The `type` of the `<VTKFile>` element at the start of a file; empty if there is none.
std::string vtk_file_type(std::string_view start);

}  // namespace oscar
