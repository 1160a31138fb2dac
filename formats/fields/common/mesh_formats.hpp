#pragma once

// The scan and read functions of every mesh format, which `field_format` dispatches to, and their shared
// helpers.

#include <map>

#include "formats/steps/format.hpp"

namespace oscar::formats {

/// The first byte of each extent's `context`, which selects its reader.
enum class MeshFormatTag : char {
    vtk_xml = 'x',
    vtk_legacy = 'l',
    vtkhdf = 'h',
    exodus = 'e',
    ensight = 'n',
    foam = 'o',
    xdmf = 'd',
    frd = 'f'
};

inline std::string tagged_context(MeshFormatTag tag, const std::string& context) {
    return static_cast<char>(tag) + context;
}

/// Splits a context at its first space.
std::pair<std::string, std::string> split_context(const std::string& context);

/// The `type` of the `<VTKFile>` element at the start of a file; empty if there is none.
std::string vtk_file_type(std::string_view start);
bool is_vtk_legacy(std::string_view start);

/// Scans a .pvd or .series file.
ScannerPtr scan_vtk_series(const DataFile& file);
/// Scans one step in any of VTK's XML or legacy formats, with the files that it refers to.
ScannerPtr scan_vtk_file(const DataFile& file);
ScannerPtr scan_exodus(const DataFile& file);
ScannerPtr scan_ensight(const DataFile& file);
/// `file` is the one that `file_of_foam_case` gives.
ScannerPtr scan_foam(const DataFile& file);
ScannerPtr scan_xdmf(const DataFile& file);
ScannerPtr scan_frd(const DataFile& file);

// Each reader gets its extent with the tag removed from the context.
CellMesh read_ensight(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
CellMesh read_frd(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
/// The context is "0" for the step at time 0.
CellMesh read_foam(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);

// Those of Exodus, VTKHDF and XDMF are in the late library `fields`. The context is a number, and after a
// space the part's name. The number is the part's place in its step for VTK's XML and legacy files, and else
// the step's index. An Exodus file's name is its place among the pieces.
CellMesh read_vtk_xml(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
CellMesh read_vtk_legacy(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
CellMesh read_exodus(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
CellMesh read_vtkhdf(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
/// The context lists the step's `<Grid>`s, which refer to no other element.
CellMesh read_xdmf(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted);
/// Empty for a mesh with no steps.
std::vector<double> times_in_vtkhdf(const std::string& path);
struct ExodusContents {
    std::vector<double> times;       ///< Empty for a mesh with no steps.
    std::vector<std::string> notes;  ///< What the file holds that is not read.
};
ExodusContents contents_of_exodus(const std::string& path);
/// The field that each NetCDF variable belongs to, for those that belong to just one.
std::map<std::string, std::string> fields_of_exodus_variables(const std::string& path);
/// Throws for a damaged HDF5-based file on which the library would crash.
void try_out_exodus(const std::string& path);
/// `item` is a `<DataItem>` of that file, which refers to no other element.
std::vector<double> numbers_in_xdmf(const std::string& path, const std::string& item);
/// A file's `TimeValue` or `TIME`. `bytes` may be just the start of the file, if the time is there.
std::optional<double> time_in_vtk_xml(std::string_view bytes);
std::optional<double> time_in_vtk_legacy(std::string_view bytes);

/// Resolves a path found inside a file. It may have backslashes, or be absolute on another machine.
std::string resolve_relative_path(const std::string& referring_file, std::string name);
/// All the pieces `run.e.4.0` to `run.e.4.3`, given any one of them. Any other path is returned alone.
std::vector<std::string> pieces_of_exodus(const std::string& path);

/// The pseudo field name that requests a part which is left out by default, as OpenFOAM's patches are.
inline std::string part_request(const std::string& name) {
    return "the part " + name;
}

}  // namespace oscar::formats
