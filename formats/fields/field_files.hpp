#pragma once

#include "formats/steps/format.hpp"

namespace oscar {

/// Every format of meshes and their fields. Each file's own is told from its content, or else from its name.
extern const Format field_format;

bool holds_field(const DataFile& file);
/// With a space after each.
inline constexpr std::string_view field_extensions =
    ".pvd .series .vtm .vtu .vtp .vts .vtr .vti .pvtu .pvtp .pvts .pvtr .pvti .vtk .vtkhdf .hdf .e .exo .ex2 "
    ".exii .case .encas .xdmf .xmf .frd ";

/// The file that stands for a whole: `system/controlDict` for an OpenFOAM case's folder or .foam file, and
/// the first piece of a decomposed Exodus file. Any other path as it is.
std::string field_file_for(const std::string& path);

}  // namespace oscar
