#pragma once

// The Format for meshes with fields. It picks each file's reader from its content, or else from its name.

#include "formats/steps/format.hpp"

namespace oscar::formats {

extern const Format field_format;

bool holds_field(const DataFile& file);
/// Each extension is followed by a space.
inline constexpr std::string_view field_extensions =
    ".pvd .series .vtm .vtu .vtp .vts .vtr .vti .pvtu .pvtp .pvts .pvtr .pvti .vtk .vtkhdf .hdf .e .exo .ex2 "
    ".exii .case .encas .xdmf .xmf .frd ";

/// The file that represents a data set: `system/controlDict` for an OpenFOAM case's folder or .foam file, and
/// the first piece of a decomposed Exodus file. Any other path is returned unchanged.
std::string field_file_for(const std::string& path);

}  // namespace oscar::formats
