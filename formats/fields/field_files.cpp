#include "formats/fields/field_files.hpp"

#include <algorithm>
#include <filesystem>

#include "base/for_each_block.hpp"
#include "base/late_library.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/foam/foam_case.hpp"

namespace oscar::formats {
namespace {

namespace fs = std::filesystem;
using Scan = ScannerPtr (*)(const DataFile&);

ScannerPtr scan_vtkhdf(const DataFile& file) {
    const std::vector<double> times = OSCAR_LATE("fields", times_in_vtkhdf)(file.path);
    std::vector<Step> steps(std::max<std::size_t>(times.size(), 1));
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!times.empty()) steps[i].time = times[i];
        steps[i].parts = {{.path = file.path,
                           .context = tagged_context(MeshFormatTag::vtkhdf, std::to_string(i)),
                           .companions = {Companion::whole(file)}}};
    }
    return make_list_scanner("VTKHDF", std::move(steps));
}

/// The scan function for the file's format, or null if the content does not identify it.
Scan scan_by_content(const DataFile& file) {
    const std::string start = file.read_some(0, 1 << 16);
    const auto has = [&](const char* text) { return start.find(text) != std::string::npos; };
    if (start.starts_with("CDF") && start.size() > 3 && start[3] <= 5) return scan_exodus;
    if (start.starts_with("\x89HDF"))
        return has("VTKHDF") || file.extension().ends_with("hdf") ? scan_vtkhdf : scan_exodus;
    if (const std::string type = vtk_file_type(start); !type.empty())
        return type == "Collection" ? scan_vtk_series : scan_vtk_file;
    if (is_vtk_legacy(start)) return scan_vtk_file;
    if (has("\"file-series-version\"")) return scan_vtk_series;
    if (has("<Xdmf")) return scan_xdmf;
    if (has("FoamFile") && stands_for_foam_case(file.path)) return scan_foam;
    if (start.find("    1C") < 4 && has("    2C")) return scan_frd;
    const std::string lowered = lower_case(start.substr(0, 2000));
    return lowered.find("format") < lowered.find("type:") &&
                   lowered.find("ensight", lowered.find("type:")) != std::string::npos
               ? scan_ensight
               : nullptr;
}

ScannerPtr scan(const DataFile& file) {
    Scan chosen = scan_by_content(file);
    if (file.is_stream && chosen != scan_vtk_file && chosen != scan_frd)
        throw Error("of meshes, only one VTK file or a .frd can come as a stream").in_file(file.path);
    const std::string extension = file.extension();
    if (chosen == nullptr && (extension == ".pvd" || extension == ".series")) chosen = scan_vtk_series;
    if (chosen == nullptr && (extension.starts_with(".vt") || extension.starts_with(".pvt")))
        chosen = scan_vtk_file;
    if (chosen == nullptr && extension == ".frd") chosen = scan_frd;
    if (chosen != nullptr) return chosen(file);
    throw Error("this is in none of the formats of meshes, or its start is damaged")
        .in_file(file.path)
        .hint(
            "those are VTK's, .pvd, .series, VTKHDF, Exodus, EnSight Gold, OpenFOAM, XDMF and CalculiX .frd");
}

decltype(&read_frd) reader_for(MeshFormatTag tag) {
    switch (tag) {
        case MeshFormatTag::vtk_xml: return read_vtk_xml;
        case MeshFormatTag::vtk_legacy: return read_vtk_legacy;
        case MeshFormatTag::vtkhdf: return OSCAR_LATE("fields", read_vtkhdf);
        case MeshFormatTag::exodus: return OSCAR_LATE("fields", read_exodus);
        case MeshFormatTag::foam: return read_foam;
        case MeshFormatTag::xdmf: return OSCAR_LATE("fields", read_xdmf);
        case MeshFormatTag::ensight: return read_ensight;
        case MeshFormatTag::frd: break;
    }
    return read_frd;
}

Geometry read(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    Extent untagged = extent;
    untagged.context.erase(0, 1);
    try {
        const auto tag = static_cast<MeshFormatTag>(extent.context.at(0));
        CellMesh mesh = reader_for(tag)(untagged, bytes, wanted);
        const auto is_infinite = [points = mesh.points.data()](std::size_t i) {
            return !std::isfinite(points[i].x + points[i].y + points[i].z);
        };
        if (any_item(mesh.points.size(), is_infinite))
            throw Error("a point of this mesh is not finite").hint("the simulation may have blown up");
        std::stable_partition(mesh.fields.begin(), mesh.fields.end(),
                              [](const Field& field) { return !field.info.on_cells; });
        return mesh;
    } catch (Error& error) {
        error.locate_if_unknown(extent.location());
        throw;
    }
}

}  // namespace

const Format field_format{
    .name = "fields", .may_be_text = true, .scan = scan, .read = read, .can_list_fields = true};

bool holds_field(const DataFile& file) {
    return scan_by_content(file) != nullptr;
}

std::string field_file_for(const std::string& path) {
    std::error_code unknown;
    const bool is_marker = path.ends_with(".foam") || path.ends_with(".OpenFOAM");
    std::string file = file_of_foam_case(is_marker ? fs::path(path).parent_path() : fs::path(path));
    if (!file.empty()) return file;
    if (is_marker && fs::exists(path, unknown))
        throw Error(
            "there is no `system/controlDict` or `constant/polyMesh` beside this, so it is in no OpenFOAM "
            "case")
            .in_file(path);
    return pieces_of_exodus(path).front();
}

}  // namespace oscar::formats
