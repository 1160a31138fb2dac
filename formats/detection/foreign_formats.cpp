#include "formats/detection/foreign_formats.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"

namespace oscar::formats {
namespace {

using namespace std::string_view_literals;

bool is_binary_file(const FileHead& head) {
    return head.is_binary;
}

/// Matches binary files only, since a table's title may hold the same letters by chance.
constexpr FormatSignature magic_signature(std::string_view bytes, std::size_t offset = 0) {
    return {.magic = bytes, .offset = offset, .test = is_binary_file};
}
constexpr FormatSignature text_signature(std::string_view has, std::string_view also_has = "") {
    return {.has = has, .also_has = also_has};
}

/// The third line of such a file is six numbers, twelve columns wide with seven decimals, which may touch.
bool is_amber_restart(const FileHead& head) {
    std::string_view rest = head.bytes;
    take_line(rest);
    take_line(rest);
    const std::string_view row = take_line(rest);
    return row.size() == 72 && std::ranges::count(row, '.') == 6 && row[4] == '.' && row[16] == '.' &&
           row[64] == '.';
}

/// A PQR atom has a charge and a radius after its position, with more decimals than a PDB's two. A file that
/// keeps to the PDB's columns is read as a PDB.
bool is_pqr(const FileHead& head) {
    std::string_view line;
    for (std::string_view rest = head.bytes;
         !rest.empty() && !line.starts_with("ATOM ") && !line.starts_with("HETATM");)
        line = take_line(rest);
    if (!head.has("\natom |\nhetatm") ||
        (line.size() > 50 && line[34] == '.' && line[42] == '.' && line[50] == '.'))
        return false;
    const auto is_precise = [](std::string_view word) {
        const std::size_t point = word.rfind('.');
        return point != std::string_view::npos && word.size() > point + 3;
    };
    std::vector<std::string_view> words = split_words(line);
    if (!words.empty() && !is_digit(words.back().back())) words.pop_back();  // an element
    return words.size() >= 10 && std::all_of(words.end() - 5, words.end(), is_precise);
}

bool starts_with_small_count(const FileHead& head) {
    const std::string_view count = std::string_view(head.bytes).substr(0, 4);
    return count.starts_with("\0\0"sv) != count.ends_with("\0\0"sv);
}

/// A table made from a CalculiX listing may quote the listing in a comment.
bool lacks_comment(const FileHead& head) {
    return !head.has("\n#");
}

bool is_all_zeros(const FileHead& head) {
    return head.bytes.size() > 60'000 && head.bytes.find_first_not_of('\0') == std::string::npos;
}

bool is_xml(const FileHead& head) {
    // A script may start with `< other.osc`.
    return head.has("^\n<?xml|^\n<!") || (head.has("^\n<") && !head.has("^\n< ") && head.has("</|/>"));
}

// Advice that several formats share.
constexpr const char* by_ase = "`ase convert FILE out.extxyz` makes a file that it reads";
constexpr const char* by_mdanalysis =
    "`python3 -c \"import sys, MDAnalysis as m; m.Universe(sys.argv[1]).atoms.write('out.pdb')\" FILE` makes "
    "a file that it "
    "reads";
constexpr const char* run_by_mdanalysis =
    "`python3 -c \"import sys, MDAnalysis as m; m.Universe(sys.argv[1]).atoms.write('out.xtc', "
    "frames='all')\" FILE` makes "
    "a file that it reads";
constexpr const char* by_cpptraj =
    "`cpptraj -p TOPOLOGY -y COORDINATES -x out.pdb` makes a file that it reads";
constexpr const char* by_open_babel = "`obabel FILE -O out.pdb` makes a file that it reads";
constexpr const char* by_lammps =
    "after `read_data` or `read_restart`, LAMMPS's `write_dump all atom out.dump` makes a file that it reads";
constexpr const char* as_text_dump =
    "have LAMMPS write a text dump, as `dump custom` does to a name like `out.dump`";
constexpr const char* by_meshio = "`meshio convert FILE out.vtu` makes a file that it reads";
constexpr const char* by_paraview = "open it in ParaView, and save the data in one of VTK's formats";
constexpr const char* from_solver = "export the results as EnSight Gold, Exodus or VTK";
constexpr const char* from_cad =
    "export it as STL, OBJ or glTF from a program that opens it, such as FreeCAD or Blender";
constexpr const char* as_ply = "save it as PLY, as CloudCompare can";
constexpr const char* as_csv = "save its columns as CSV";
constexpr const char* from_ros = "export the poses or the joint states as CSV, as PlotJuggler can";
constexpr const char* as_urdf = "give the robot as URDF, and its motion as a table of joints";
constexpr const char* unpack_it = "unpack it, and give what it holds";
constexpr const char* as_picture = "a script shows it as an IMAGE, or as a MATERIAL's `texture=`";
constexpr const char* as_clip = "a script shows it as a CLIP";
constexpr const char* as_sound = "a script plays it as a SOUND";

// clang-format off
constexpr auto certain_formats = std::to_array<ForeignFormat>({
    // Atoms.
    {"an AMBER restart file", by_cpptraj, text_signature("^\nnetcdf\n", "\namberrestart\n")},
    {"an AMBER trajectory", run_by_mdanalysis, text_signature("^\nnetcdf\n|^\nhdf5\n", "\namber\n|\ncell_spatial\n")},
    {"an AMBER restart file", by_cpptraj, {.line_pattern = "*/i?(f)?(f)", .test = is_amber_restart}},
    {"an AMBER trajectory", by_cpptraj, {.line_pattern = "*/fff*", .extensions = ".mdcrd .crd .crdbox .trj "}},
    {"an AMBER topology", by_cpptraj, text_signature("^\n%version|^\n%flag", "\n%flag ")},
    {"an AMBER topology", by_cpptraj, {.line_pattern = "*/iiiiiiiiiiii", .extensions = ".prmtop .parm7 .parm .top "}},
    {"a GROMACS .trr trajectory", run_by_mdanalysis, magic_signature("GMX_trn_file", 12)},
    {"a GROMACS run input file", "`gmx editconf -f FILE -o out.gro` makes a file that it reads", magic_signature("VERSION ", 8)},
    {"a GROMACS energy file", "`gmx energy -f FILE -o out.xvg` makes a file that it reads", magic_signature("\xFF\xFF\x26\xFD")},
    {"a GROMACS topology", "give the run's .gro or .pdb instead", text_signature("\n[ moleculetype ]|\n[ molecules ]|\n[ atomtypes ]")},
    {"a HOOMD GSD file", "save it from OVITO as a LAMMPS dump", magic_signature("\xDF\x65\xDF\x65\xDF\x65\xDF\x65")},
    {"an H5MD trajectory", "MDAnalysis can write it as XTC", text_signature("^\nhdf5\n", "\nh5md\n")},
    {"an ASE trajectory", by_ase, magic_signature("- of Ulm")},
    {"a LAMMPS data file", by_lammps, text_signature(" atom types\n| atom types #", " xlo xhi| avec|\natoms")},
    {"a LAMMPS restart file", by_lammps, magic_signature("LammpS RestartT")},
    {"a binary LAMMPS dump", as_text_dump, magic_signature("\xFF\xFF\xFF\xFF" "DUMP", 4)},
    {"a LAMMPS dump in YAML", as_text_dump, text_signature("^\n---\ncreator: lammps")},
    {"a LAMMPS input script", "run it, and give the dump or the log that it writes", text_signature("\npair_style |\natom_style |\nunits ", "\nread_data |\nread_restart |\ncreate_box ")},
    {"an AtomEye CFG file", as_text_dump, text_signature("^\nnumber of particles=")},
    {"a MOL2 file", by_mdanalysis, text_signature("\n@<tripos>")},
    {"an SDF or MOL file", by_ase, {.has = " v2000\n| v3000\n", .line_pattern = "*/*/*/i*"}},
    {"a PQR file", by_mdanalysis, {.test = is_pqr}},
    {"a CHARMM coordinate file", by_mdanalysis, {.has = "^\n*", .extensions = ".crd .cor "}},
    {"a CIF file of a crystal", by_ase, text_signature("\ndata_", "\n_cell_length_a |\n_atom_site_fract_x")},
    {"a Gaussian cube", by_paraview, {.line_pattern = "*/*/ifff?(i)/ifff/ifff/ifff/i[if]fff"}},
    {"a VASP file", by_ase, {.line_pattern = "*/[if]*(w)/[if][if][if]*(w)/[if][if][if]*(w)/[if][if][if]*(w)/+(w)/+(i)*(w)/w*"}},
    {"a VASP file", by_ase, {.line_pattern = "*/[if]*(w)/[if][if][if]*(w)/[if][if][if]*(w)/[if][if][if]*(w)/+(i)*(w)/w*"}},
    {"a VASP file", by_ase, text_signature("^\nvasp.|\n<modeling>\n<generator>")},
    {"a file of Quantum ESPRESSO", by_ase, text_signature("\nprogram pwscf |\natomic_species\n")},
    {"a log of Gaussian", by_open_babel, text_signature("\nentering gaussian system|\nentering link 1=")},
    {"an XCrySDen file", by_ase, text_signature("\nprimcoord|\nbegin_block_datagrid")},
    {"a DL_POLY file", "`ase convert -i dlp4 FILE out.extxyz` makes a file that it reads", {.line_pattern = "*/ii*/fff/fff/fff/wi*/fff"}},
    {"an AutoDock PDBQT file", by_mdanalysis, {.has = "\natom |\nhetatm", .extensions = ".pdbqt "}},
    {"a Qbox file", by_ase, text_signature("\nset cell ", "\nspecies ")},
    {"an FHI-aims geometry", by_ase, text_signature("\nlattice_vector |\natom_frac ")},
    {"a Turbomole file", by_ase, text_signature("\n$coord\n")},
    {"a SHELX file", by_ase, text_signature("\ncell ", "\nsfac ")},
    {"a CASTEP cell", by_ase, text_signature("\n%block lattice_|\n%block positions_")},
    {"a GROMOS file", by_ase, text_signature("^\ntitle\n", "\nend\nposition|\nend\ntimestep\n")},
    {"an Elk file", by_ase, text_signature("\navec\n", "\natoms\n")},
    {"a BIOSYM file", by_ase, text_signature("^\n!biosym ")},
    {"a V_Sim file", by_ase, {.line_pattern = "*/fff/fff/*", .extensions = ".ascii "}},
    {"a Gaussian input", by_ase, {.has = "\n#", .extensions = ".com .gjf "}},
    {"a DFTB+ geometry", by_ase, {.line_pattern = "iw/w*", .extensions = ".gen "}},
    {"a CRYSTAL geometry", by_ase, {.line_pattern = "iii*/fff/fff/fff/i", .extensions = ".f34 .34 .gui "}},
    {"a CCP4 or MRC map", by_paraview, magic_signature("MAP ", 208)},
    // Meshes and results.
    {"a Gmsh mesh", by_meshio, text_signature("\n$meshformat\n|^\n$nod\n")},
    {"a Netgen mesh", by_meshio, text_signature("\nmesh3d\n")},
    {"a TetGen or Triangle mesh", by_meshio, {.extensions = ".node .ele "}},
    {"a FLAC3D grid", by_meshio, text_signature("\n* gridpoints\n")},
    {"a PERMAS file", by_meshio, text_signature("\n$enter component")},
    {"an Open Inventor scene", from_cad, text_signature("^\n#inventor v")},
    {"an LS-DYNA keyword file", "run it, and save the results from ParaView in one of VTK's formats", text_signature("\n*keyword|\n*element_")},
    {"an LS-DYNA d3plot file", by_paraview, magic_signature("\0\0\x70\x44"sv, 56)},
    {"an input deck of Abaqus or CalculiX", "give the .frd of its results; `meshio convert FILE out.vtu` gives its mesh", text_signature("\n*node,|\n*node\n|\n*element,|\n*heading\n|\n*include,|\n*step\n|\n*step,")},
    {"a CalculiX listing", "give the .frd beside it, or save its rows as CSV", {.has = " for set |\ne i g e n v a l u e ", .also_has = " and time |\nmode no ", .test = lacks_comment}},
    {"a Nastran deck", by_meshio, text_signature("\nbegin bulk|\ncend\n|\nenddata\n")},
    {"an ANSYS archive", from_solver, text_signature("\nnblock,|\n/prep7")},
    {"an SU2 mesh", by_meshio, text_signature("\nndime=")},
    {"a Medit mesh", by_meshio, text_signature("\nmeshversionformatted")},
    {"a MED mesh", by_meshio, text_signature("^\nhdf5\n", "\ninfos_generales\n")},
    {"a CGNS file", by_paraview, text_signature("^\nhdf5\n", "\ncgnslibraryversion\n")},
    {"a CGNS file", by_paraview, text_signature("adf database version a0|adf database version b0")},
    {"a Fluent file", from_solver, text_signature("^\n(0 \"|^\n(1 \"|^\n(2 2)|^\n(2 3)|^\n(10 (")},
    {"a Fluent file", from_solver, text_signature("^\nhdf5\n", "\nmeshes\nsettings\n|\nresults\nsettings\n")},
    {"a Tecplot file", by_paraview, text_signature("\nvariables=", "\nzone |\nzone\n|\nzone,")},
    {"a Tecplot file", by_paraview, text_signature("^\n#!tdv|^\n#!szplt")},
    {"a PLOT3D file", by_paraview, {.line_pattern = "i/iii/@(iii|f*)", .extensions = ".xyz .x .q .g .p3d "}},
    {"a PLOT3D file", by_paraview, {.line_pattern = "iii/ffff*", .extensions = ".x .q .p3d "}},
    {"a PLOT3D file", by_paraview, {.extensions = ".xyz .x .q .p3d ", .test = starts_with_small_count}},
    {"a Nek5000 file", by_paraview, text_signature("\nfiletemplate:|^\n#std 4 |^\n#std 8 ")},
    {"one file of an OpenFOAM case", "give the case's folder", text_signature("\nfoamfile\n|\nfoamfile {|\nfoamfile{")},
    {"one file of an EnSight case", "give the .case file", text_signature("^\nc binary|\nnode id ", "element id ")},
    {"one file of an EnSight case", "give the .case file", {.has = "\npart\n", .line_pattern = "*/w/i/w*"}},
    {"one file of an EnSight case", "give the .case file", {.magic = "part", .offset = 80, .test = is_binary_file}},
    {"a netCDF file that is not Exodus", by_paraview, text_signature("^\nnetcdf\n")},
    {"a netCDF file that is not Exodus", by_paraview, {.has = "^\nhdf5\n", .extensions = ".nc .nc4 "}},
    {"an HDF5 file that is neither VTKHDF nor Exodus", "give an .xdmf file that describes its arrays, or save them as .npz or .vti", text_signature("^\nhdf5\n")},
    {"an HDF4 file", "`h4toh5` converts it; then describe its arrays in an .xdmf file", magic_signature("\x0E\x03\x13\x01")},
    // Volumes.
    {"a DICOM image", by_paraview, magic_signature("DICM", 128)},
    {"a NIfTI volume", by_paraview, magic_signature("n+1\0"sv, 344)},
    {"a NIfTI volume", by_paraview, magic_signature("n+2\0"sv, 4)},
    {"an NRRD volume", by_paraview, text_signature("^\nnrrd000")},
    {"a MetaImage volume", by_paraview, text_signature("\nndims=", "\ndimsize=")},
    {"an OpenDX grid", by_paraview, text_signature("\nobject 1 class gridpositions")},
    {"a FITS file", "save a table as CSV, or an image as .vti", text_signature("^\nsimple=t")},
    {"a GRIB file", "`cdo -f nc copy FILE out.nc` makes a file that ParaView can save in one of VTK's formats", magic_signature("GRIB\0"sv)},
    // Shapes and clouds of points.
    {"a STEP file", from_cad, text_signature("^\niso-10303-21")},
    {"an IGES file", from_cad, text_signature("s 1\n|s0000001\n", "g 1\n1h|1h;|g0000001\n")},
    {"a DXF drawing", from_cad, text_signature("\n0\nsection\n2\n")},
    {"a USD scene", from_cad, text_signature("^\n#usda |^\npxr-usdc")},
    {"an FBX scene", from_cad, text_signature("^\nkaydara fbx|^\n; fbx ")},
    {"a Blender file", from_cad, text_signature("^\nblender-v|^\nblender_v")},
    {"an OFF mesh", by_meshio, {.has = "^\noff\n|^\ncoff\n|^\nnoff\n", .line_pattern = "w/@(iii|w*|)"}},
    {"a library of materials", "give the .obj that names it", text_signature("\nnewmtl ")},
    {"a point cloud in PCL's format", "`pcl_pcd2ply FILE out.ply` makes a file that it reads", text_signature("\nfields ", "\ndata ascii|\ndata binary")},
    {"a LAS point cloud", as_ply, magic_signature("LASF")},
    {"an E57 point cloud", as_ply, magic_signature("ASTM-E57")},
    // Robots and their logs.
    {"an MCAP log", from_ros, magic_signature("\x89MCAP")},
    {"a ROS bag", from_ros, text_signature("^\n#rosbag v|^\nrosbag2_bagfile_information")},
    {"a ROS bag", from_ros, {.magic = "SQLite format 3", .has = "serialization_format"}},
    {"a PX4 ULog", "`ulog2csv FILE` makes tables that it reads", magic_signature("ULog\x01")},
    {"a C3D motion capture", "export it as BVH, or its markers as CSV", {.magic = "P", .offset = 1, .extensions = ".c3d "}},
    {"a MuJoCo model (MJCF)", as_urdf, {.has = "<mujoco", .test = is_xml}},
    {"an SDFormat file", as_urdf, {.has = "<sdf", .test = is_xml}},
    // Tables, arrays and containers.
    {"an SQLite database", "`sqlite3 -csv -header FILE 'select * from TABLE' >out.csv` makes a table that it reads", magic_signature("SQLite format 3")},
    {"a MATLAB file", "MATLAB's `writematrix` or `writetable` saves CSV", {.magic = "MATLAB ", .has = " mat-file"}},
    {"a Parquet table", "`python3 -c \"import sys, pandas; pandas.read_parquet(sys.argv[1]).to_csv('out.csv', index=False)\" FILE` makes a table that it reads", magic_signature("PAR1\x15")},
    {"an Arrow table", as_csv, magic_signature("ARROW1\0"sv)},
    {"a LabVIEW TDMS file", as_csv, magic_signature("TDSm")},
    {"a Python pickle", "load it in Python, and save its columns as CSV or .npz", {.magic = "\x80", .test = [](const FileHead& head) { return head.bytes.size() > 2 && head.bytes[1] >= 2 && head.bytes[1] <= 5; }}},
    {"a spreadsheet", as_csv, {.has = "^\nzip\n", .extensions = ".xlsx .xlsm .ods "}},
    {"a spreadsheet or another Office document", as_csv, text_signature("^\nzip\n", "\n[content_types].xml|\n_rels/|\ndocprops/|\nxl/|\nmimetype\n")},
    {"a spreadsheet or another Office document", as_csv, magic_signature("\xD0\xCF\x11\xE0")},
    {"a zip archive", unpack_it, {.has = "^\nzip\n", .test = [](const FileHead& head) { return !head.has(".npy\n"); }}},
    {"a tar archive", unpack_it, magic_signature("ustar", 257)},
    {"a 7-Zip archive", unpack_it, magic_signature("7z\xBC\xAF")},
    {"a RAR archive", unpack_it, magic_signature("Rar!\x1A")},
    {"a file compressed by LZ4", unpack_it, magic_signature("\x04\x22\x4D\x18")},
    {"a file compressed by `compress`", unpack_it, magic_signature("\x1F\x9D")},
    {"Git LFS's pointer to a file", "`git lfs pull` fetches the file itself", text_signature("^\nversion https://git-lfs")},
    {"a PDF or PostScript document", "give the data that it shows, or a PNG of it as a script's IMAGE", text_signature("^\n%pdf-|^\n%!ps")},
    {"a web page", "if a download went wrong, fetch the file again", text_signature("^\n<!doctype html|^\n<html")},
    {"a program", "run it, and give what it writes", magic_signature("\177ELF")},
    {"a run of zero bytes", "it may not have been written yet, or have been lost", {.test = is_all_zeros}},
    // Pictures and sound.
    {"an OpenEXR picture", "save it as a .hdr file, for an ENVIRONMENT", magic_signature("v/1\1"), "IMAGE"},
    {"a Radiance picture", "a script shows it as an ENVIRONMENT", text_signature("^\n#?radiance|^\n#?rgbe"), "ENVIRONMENT"},
    {"a PNG picture", as_picture, magic_signature("\x89PNG"), "IMAGE"},
    {"a JPEG picture", as_picture, magic_signature("\xFF\xD8\xFF"), "IMAGE"},
    {"a TIFF picture", as_picture, magic_signature("II*\0"sv), "IMAGE"},
    {"a TIFF picture", as_picture, magic_signature("MM\0*"sv), "IMAGE"},
    {"a WebP picture", as_picture, magic_signature("WEBPVP8", 8), "IMAGE"},
    {"a GIF picture", as_picture, text_signature("^\ngif87a|^\ngif89a"), "IMAGE"},
    {"a Netpbm picture", as_picture, {.has = "^\np1\n|^\np2\n|^\np3\n|^\np5\n|^\np6\n", .line_pattern = "w/@(ii|w*)"}, "IMAGE"},
    {"a video", as_clip, magic_signature("ftyp", 4), "CLIP"},
    {"a video", as_clip, magic_signature("\x1A\x45\xDF\xA3"), "CLIP"},
    {"a video", as_clip, magic_signature("AVI LIST", 8), "CLIP"},
    {"sound", as_sound, magic_signature("WAVEfmt", 8), "SOUND"},
    {"a file of subtitles", "a script shows it as a SUBTITLE", text_signature("^\n1\n0|^\n0\n0", " --> "), "SUBTITLE"},
});

constexpr auto weak_formats = std::to_array<ForeignFormat>({
    {"an SVG drawing", "save it as a PNG, which a script shows as an IMAGE", {.has = "<svg", .test = is_xml}},
    {"XML of an unknown kind", "of XML, it reads VTK's formats, XDMF, URDF and COLLADA", {.test = is_xml}},
    {"JSON", as_csv, text_signature("^\n{\"|^\n{\n\"|^\n{ \"|^\n[{|^\n[\n{|^\n[\n[|^\n[[|^\n[ {|^\n[\n")},
    {"YAML", as_csv, {.has = ": |:\n", .extensions = ".yaml .yml "}},
    {"a file of settings", as_csv, {.has = "=", .extensions = ".toml .ini .mdp "}},
    {"another program's script", "run it, and give what it writes", text_signature("^\n#!/")},
});

constexpr auto named_formats = std::to_array<ForeignFormat>({
    {"an Abaqus output database", from_solver, {.extensions = ".odb .fil "}},
    {"a file of ANSYS or Nastran results", from_solver, {.extensions = ".rst .rth .op2 .xdb .f06 .res "}},
    {"a Nastran deck", by_meshio, {.extensions = ".bdf .nas .fem "}},
    {"a file of COMSOL or STAR-CCM+", from_solver, {.extensions = ".mph .mphbin .mphtxt .sim .ccm "}},
    {"a GROMACS file", "give the run's .gro and .xtc instead", {.extensions = ".tpr .edr .cpt .tng .ndx .top .itp "}},
    {"a volume with no header", "describe it in an .xdmf file, or save it as .vti", {.extensions = ".raw .zraw .img "}},
    {"a file of a CAD program", from_cad, {.extensions = ".iges .igs .brep .sldprt .sldasm .prt .catpart .ipt .x_t .sat .dwg .3ds .3dm .usd .abc "}},
    {"a MATLAB file", as_csv, {.extensions = ".mat "}},
    {"a Python pickle", as_csv, {.extensions = ".pkl .pickle "}},
    {"JSON", as_csv, {.extensions = ".json .jsonl "}},
    {"an LS-DYNA d3plot file", by_paraview, {.extensions = "/d3plot "}},
    {"a VASP file", by_ase, {.extensions = "/poscar /contcar /outcar /xdatcar /chgcar "}},
    {"a picture", as_picture, {.extensions = ".bmp .tga .pgm .ppm "}, "IMAGE"},
    {"sound", as_sound, {.extensions = ".wav .mp3 .ogg .flac .opus "}, "SOUND"},
    {"a video", as_clip, {.extensions = ".mpg .mpeg .ogv .wmv .avi "}, "CLIP"},
});
// clang-format on

bool matches_signature(const FileHead& head, const FormatSignature& signature) {
    const std::string_view from_offset =
        std::string_view(head.bytes).substr(std::min(signature.offset, head.bytes.size()));
    constexpr int line_by_line = FNM_EXTMATCH | FNM_PATHNAME | FNM_LEADING_DIR;
    return from_offset.starts_with(signature.magic) &&
           (signature.extensions.empty() || head.has_extension(signature.extensions)) &&
           head.has(signature.has) && head.has(signature.also_has) &&
           (signature.line_pattern == nullptr ||
            fnmatch(signature.line_pattern, head.line_pattern.c_str(), line_by_line) == 0) &&
           (signature.test == nullptr || signature.test(head));
}

}  // namespace

const ForeignFormat* find_foreign_format(const FileHead& head, Evidence evidence) {
    using Formats = std::span<const ForeignFormat>;
    const Formats formats =
        evidence == Evidence::certain
            ? Formats(certain_formats)
            : (evidence == Evidence::weak ? Formats(weak_formats) : Formats(named_formats));
    const auto found = std::ranges::find_if(
        formats, [&](const ForeignFormat& format) { return matches_signature(head, format.signature); });
    return found != formats.end() ? &*found : nullptr;
}

}  // namespace oscar::formats
