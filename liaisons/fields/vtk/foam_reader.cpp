#include <fmt/core.h>
#include <vtkMultiBlockDataSet.h>
#include <vtkOpenFOAMReader.h>

#include <algorithm>
#include <filesystem>

#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/field_files.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/fields/tensors.hpp"
#include "liaisons/fields/vtk/bridge.hpp"
#include "stage/geometry/join_meshes.hpp"
#include "stage/geometry/mesh.hpp"

namespace oscar {
namespace {

/// VTK passes over a field's file that ends before its values, and says nothing.
void check_passed_over(const Companion& source) {
    const DataFile file(source.path, true);
    const std::string start = file.read(0, 1 << 12);
    const bool has_header = start.find('}', start.find("object")) != std::string::npos;
    const bool begins_a_header =
        start.size() < 2000 &&
        (start.starts_with("/*") || std::string_view("FoamFile").starts_with(start.substr(0, 8)));
    if (has_header ? start.find(" vol") < start.find("Field;") && start.find("Field;") < start.find('}') &&
                         file.read_all().find("boundaryField") == std::string::npos
                   : begins_a_header)
        throw Error("this file is cut short").in_file(source.path);
}

}  // namespace

Geometry read_foam(const Extent& extent, const std::string& /*bytes*/, const WantedFields& wanted) {
    const std::filesystem::path folder =
        (std::filesystem::path(extent.path).parent_path() / ".." / extent.context).lexically_normal();
    const VtkComplaints complaints;
    const vtkNew<vtkOpenFOAMReader> reader;
    reader->SetFileName((std::filesystem::absolute(folder).parent_path() / "case.foam").c_str());
#if !OSCAR_VTK_SINCE(3)
    reader->DecomposePolyhedraOff();
#endif
    // A binary file says how wide its numbers are, and this VTK does not look.
    for (const Companion& file : extent.companions) {
        const std::string head =
            file.role.starts_with("polyMesh/points") ? DataFile(file.path, true).read(0, 2000) : "";
        if (head.find("label=64") != std::string::npos) reader->Use64BitLabelsOn();
        if (head.find("scalar=32") != std::string::npos) reader->Use64BitFloatsOff();
    }
    const double time = parse_number(folder.filename().string()).value_or(0);
    reader->UpdateInformation();
    reader->SetTimeValue(time);
    reader->MakeMetaDataAtTimeStep(false);
    for (int i = 0; i < reader->GetNumberOfCellArrays(); ++i)
        reader->SetCellArrayStatus(reader->GetCellArrayName(i),
                                   is_wanted(wanted, reader->GetCellArrayName(i)) ? 1 : 0);
    for (int i = 0; i < reader->GetNumberOfPointArrays(); ++i)
        reader->SetPointArrayStatus(reader->GetPointArrayName(i),
                                    is_wanted(wanted, reader->GetPointArrayName(i)) ? 1 : 0);
    std::vector<Geometry> unread;
    for (int i = 0; i < reader->GetNumberOfPatchArrays(); ++i) {
        const std::string listed = reader->GetPatchArrayName(i);
        const std::string name = listed.substr(listed.find('/') + 1);
        const bool is_patch = listed.starts_with("patch/") && !name.starts_with("procBoundary");
        const bool is_read =
            listed == "internalMesh" || (is_patch && wanted && is_wanted(wanted, wish_for_part(name)));
        reader->SetPatchArrayStatus(listed.c_str(), is_read ? 1 : 0);
        if (is_patch && !is_read) unread.emplace_back().part = name;
    }
    reader->UpdateTimeStep(time);
    complaints.throw_as(fmt::format("`{}` cannot be read", folder.string()));

    std::vector<Geometry> parts;
    for_each_block(reader->GetOutput(), [&](vtkDataSet* data, const std::string& name) {
        parts.emplace_back(from_reader(data, wanted)).part = name;
        for (Field& field : parts.back().fields)
            field = in_usual_order(std::move(field), {"xx", "xy", "xz", "yy", "yz", "zz"});
    });
    if (parts.empty()) throw Error(fmt::format("`{}` has no mesh that can be read", folder.string()));
    for (const Companion& file : extent.companions) {
        const std::string name = file.role.substr(0, file.role.rfind(".gz"));
        // The first folder is written by hand, and may hold anything.
        if (time != 0 && !name.starts_with("polyMesh/") && is_wanted(wanted, name) &&
            parts[0].find_field(name) == nullptr)
            check_passed_over(file);
    }
    parts.insert(parts.end(), unread.begin(), unread.end());
    return join_meshes(parts);
}
OSCAR_LATE_EXPORT(read_foam);

}  // namespace oscar
