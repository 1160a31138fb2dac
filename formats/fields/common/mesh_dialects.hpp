#pragma once

#include "formats/steps/format.hpp"
#include "stage/data/connectivity.hpp"

namespace oscar {

struct Line;

/// The first byte of each extent's `context`, which says who reads it.
enum class MeshMark : char {
    vtk_xml = 'x',
    vtk_legacy = 'l',
    vtkhdf = 'h',
    exodus = 'e',
    ensight = 'n',
    foam = 'o',
    xdmf = 'd',
    frd = 'f'
};

inline std::string marked(MeshMark mark, const std::string& context) {
    return static_cast<char>(mark) + context;
}

/// The `type` of the `<VTKFile>` element at the start of a file; empty if there is none.
std::string vtk_file_type(std::string_view start);
bool is_vtk_legacy(std::string_view start);

/// A .pvd or a .series.
ScannerPtr scan_vtk_series(const DataFile& file);
/// One step in any of VTK's XML or legacy formats, with the files that it names.
ScannerPtr scan_vtk_file(const DataFile& file);
ScannerPtr scan_exodus(const DataFile& file);
ScannerPtr scan_ensight(const DataFile& file);
/// The file is the one that stands for the case.
ScannerPtr scan_foam(const DataFile& file);
ScannerPtr scan_xdmf(const DataFile& file);
/// A block's first line ends with how it is written: 0 and 1 are text with ids of 5 and 10 digits.
std::size_t frd_id_width(const Line& line);
/// The context of a step that has results for fewer nodes than an earlier one.
inline constexpr const char* frd_fewer_nodes = "fewer";
ScannerPtr scan_frd(const DataFile& file);

// Each gets its extent without the mark.
CellMesh read_ensight(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
CellMesh read_frd(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
/// The context is "0" at the time 0.
CellMesh read_foam(const Extent& extent, const std::string& bytes, const WantedFields& wanted);

// These are in the late library `fields`. The context is the part's name, or the number of the step.
CellMesh read_vtk_xml(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
CellMesh read_vtk_legacy(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
CellMesh read_exodus(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
CellMesh read_vtkhdf(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
/// The context lists the step's `<Grid>`s, which refer to no other element.
CellMesh read_xdmf(const Extent& extent, const std::string& bytes, const WantedFields& wanted);
/// Empty for a mesh with no steps.
std::vector<double> times_in_vtkhdf(const std::string& path);
struct ExodusContents {
    std::vector<double> times;       ///< Empty for a mesh with no steps.
    std::vector<std::string> notes;  ///< On what is not read.
};
ExodusContents contents_of_exodus(const std::string& path);
/// An error for a file in HDF5 on which that library would crash.
void try_out_exodus(const std::string& path);
/// `item` is a `<DataItem>` of that file, which refers to no other element.
std::vector<double> numbers_in_xdmf(const std::string& path, const std::string& item);
/// A file's `TimeValue` or `TIME`. Its start will do, if that holds it.
std::optional<double> time_in_vtk_xml(const std::string& bytes);
std::optional<double> time_in_vtk_legacy(const std::string& bytes);

/// A file that another names, perhaps with Windows' backslashes, or by a full path on another machine.
std::string path_beside(const std::string& naming_file, std::string name);
/// The pieces `run.e.4.0` to `run.e.4.3`, for any one of them. Any other path alone.
std::vector<std::string> pieces_of_exodus(const std::string& path);

/// A wanted field of this name asks for a part that is otherwise left out, as OpenFOAM's patches are.
inline std::string wish_for_part(const std::string& name) {
    return "the part " + name;
}

struct ElementShape {
    CellType type;
    std::vector<std::uint8_t> order;  ///< For each of VTK's corners, the file's. Empty if they agree.
};

}  // namespace oscar
